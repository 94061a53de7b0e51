import type { OnReadOpts, Socket } from 'node:net';
import { StringDecoder } from 'node:string_decoder';

const BUFFER_BYTES = 65_536;

/**
 * A socket that reads into one buffer, and emits its text as `data` at once. Otherwise Node allocates a buffer for
 * each read and passes it through a queue, which is a fifth of what a call costs the gateway. There is no queue
 * to hold what arrives before the listener, and nothing for `pipe` or `read`.
 */
export function readDirectly(open: (onread: OnReadOpts) => Socket): Socket {
  const decoder = new StringDecoder();
  const socket = open({
    buffer: Buffer.allocUnsafe(BUFFER_BYTES),
    callback(length, buffer) {
      socket.emit('data', decoder.write(buffer.subarray(0, length)));
      return true;
    },
  });
  return socket;
}
