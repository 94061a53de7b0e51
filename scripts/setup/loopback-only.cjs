// Preloaded into third-party servers that would otherwise listen on every interface.
const net = process.getBuiltinModule('node:net');

// Given a host, Node binds a tick later, and these servers read their port at once. This binds straight away.
/** @type {unknown} */
const createHandle = Reflect.get(net, '_createServerHandle');
const bind = /** @type {(host: string, port: number, family: number) => unknown} */ (createHandle);
const listen = Reflect.get(net.Server.prototype, 'listen');

Object.assign(net.Server.prototype, {
  /**
   * @param {unknown[]} args
   * @returns {unknown}
   */
  listen(...args) {
    const [port, host] = args;
    const onAnyInterface = /^\d+$/.test(String(port)) && typeof host !== 'string';
    const callbacks = args.filter((item) => typeof item === 'function');
    return Reflect.apply(
      listen,
      this,
      onAnyInterface ? [bind('127.0.0.1', Number(port), 4), ...callbacks] : args,
    );
  },
});
