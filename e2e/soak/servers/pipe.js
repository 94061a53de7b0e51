// The process of a local server. It carries stdio to the soak, which runs the server's code and keeps its record, so
// each of the thousands of starts costs little.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';

const { SOAK_PORT, SOAK_CHILDREN, HTTP_PROXY } = process.env;

// These ignore both the end of their parent and a polite request to end.
for (const detached of SOAK_CHILDREN ? [false, true] : [])
  spawn('sh', ['-c', 'trap "" TERM; exec sleep 86400'], { stdio: 'ignore', detached }).unref();

const socket = connect(Number(HTTP_PROXY ? new URL(HTTP_PROXY).port : SOAK_PORT), '127.0.0.1');
socket.setNoDelay().on('close', () => process.exit());
if (HTTP_PROXY) {
  socket.write(`CONNECT 127.0.0.1:${SOAK_PORT} HTTP/1.1\r\nHost: 127.0.0.1:${SOAK_PORT}\r\n\r\n`);
  await once(socket, 'data');
}
process.stdin.pipe(socket).pipe(process.stdout);
