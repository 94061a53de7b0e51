// Where a home's core listens. It follows from the home alone, and only its user can get there.
import { once } from 'node:events';
import { chmod, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { connect, type Server, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { readDirectly } from './direct-reads.ts';

/** The shortest limit on a socket's path, which is that of macOS. */
const MAX_PATH_BYTES = 103;
const isWindows = process.platform === 'win32';

/** The socket itself. On Windows it holds the name of a pipe, which is random so that nobody can take it first. */
function fileOf(home: string): string {
  return join(home, 'socket', 'core');
}

/** Replaces whatever a dead core left. Gives the function that takes the address away again. */
export async function listenAt(home: string, server: Server): Promise<() => Promise<void>> {
  const file = fileOf(home);
  const remove = () => rm(file, { force: true });
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await chmod(dirname(file), 0o700);
  await remove();
  if (isWindows) {
    const pipe = `\\\\.\\pipe\\tributary-${crypto.randomUUID()}`;
    await once(server.listen(pipe), 'listening');
    await writeFile(file, pipe);
  } else {
    await withShortPath(file, (path) => once(server.listen(path), 'listening'));
    await chmod(file, 0o600);
  }
  return remove;
}

/** Throws if nothing listens there. */
export async function connectTo(home: string): Promise<Socket> {
  const open = async (path: string) => {
    const socket = readDirectly((onread) => connect({ path, onread }));
    await once(socket, 'connect');
    return socket;
  };
  return isWindows ? open(await readFile(fileOf(home), 'utf8')) : withShortPath(fileOf(home), open);
}

/** A long path is reached through a link, in a private folder that lasts only for the moment. */
async function withShortPath<Value>(file: string, use: (path: string) => Promise<Value>): Promise<Value> {
  if (Buffer.byteLength(file) <= MAX_PATH_BYTES) return use(file);
  const scratch = await mkdtemp('/tmp/tributary-');
  try {
    await symlink(dirname(file), join(scratch, 'socket'));
    return await use(fileOf(scratch));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
