// Preloaded into third-party servers that would otherwise listen on every interface.
const { Server } = process.getBuiltinModule('node:net');

// eslint-disable-next-line @typescript-eslint/unbound-method -- it is called with its receiver below
const { listen } = Server.prototype;

Object.assign(Server.prototype, {
  /**
   * @this {import('node:net').Server}
   * @param {unknown} port
   * @param {unknown[]} rest
   * @returns {unknown}
   */
  listen(port, ...rest) {
    const anyInterface = /^\d+$/.test(String(port)) && typeof rest[0] !== 'string';
    if (!anyInterface) return Reflect.apply(listen, this, [port, ...rest]);
    // Given a host, Node binds a tick later, and these servers read their port at once. The primary process
    // of a cluster has a way to bind straight away.
    const { _createServerHandle } = /** @type {{ _createServerHandle(...args: unknown[]): unknown }} */ (
      /** @type {unknown} */ (process.getBuiltinModule('node:net'))
    );
    return Reflect.apply(listen, this, [
      _createServerHandle('127.0.0.1', Number(port), 4),
      ...rest.filter((item) => typeof item === 'function'),
    ]);
  },
});
