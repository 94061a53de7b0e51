// The callers in processes of their own: commands, and clients of the gateway.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { connectClient } from '#fixtures/gateway.ts';
import { repo } from '#fixtures/world.ts';
import { GIVEN_UP } from '../checks/books.ts';
import { PROBE } from '../checks/resources.ts';
import { bounded } from '../waiting.ts';

export const CLIENT = 'soak';

function commandOf({ env, userHome }, words) {
  return {
    command: process.execPath,
    args: ['--no-warnings', '--require', PROBE, join(repo, 'out/main/cli.js'), ...words],
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
    cwd: userHome,
  };
}

function start(world, words) {
  const { command, args, ...options } = commandOf(world, words);
  return spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'ignore'] });
}

/** `tributary login`, with the soak as the browser. */
export async function signIn(world, slug) {
  const child = start(world, ['login', slug, '--no-browser']);
  const exited = once(child, 'exit');
  await fetch(String(await bounded('Asking to sign in', once(child.stdout, 'data'))).trim());
  const [code] = await exited;
  if (code !== 0) throw new Error(`Signing in to ${slug} failed.`);
}

/** `tributary call`, which gives up by being killed. */
export function commandCaller(world) {
  return {
    name: 'a command',
    frontEnd: 'command',
    async call(slug, tool, args, signal) {
      const child = start(world, ['call', slug, tool, JSON.stringify(args), '--json']);
      signal.addEventListener('abort', () => child.kill('SIGKILL'));
      const printed = await textOf(child.stdout);
      if (signal.aborted) return GIVEN_UP;
      const { error, content } = JSON.parse(printed);
      return error ?? content[0].text;
    },
  };
}

/** `tributary serve`, with a client of the SDK on it. `over` is `stdio` or `HTTP`. */
export async function gatewayCaller(world, over, era) {
  const words = ['serve', '--client', CLIENT];
  let transport;
  let child;
  if (over === 'stdio') {
    transport = new StdioClientTransport({ ...commandOf(world, words), stderr: 'ignore' });
  } else {
    child = start(world, [...words, '--http', '--json']);
    const { url, token } = JSON.parse(await bounded('Starting the gateway', once(child.stdout, 'data')));
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    transport = new StreamableHTTPClientTransport(new URL(url), { requestInit });
  }
  const { client, call, names } = await connectClient(world, transport, { era });

  return {
    name: `a client over ${over}`,
    frontEnd: 'client',
    pid: (child ?? transport).pid,
    names,
    async call(slug, tool, args, signal) {
      try {
        const { content, _meta } = await call(`${slug}__${tool}`, args, { signal, timeout: 150_000 });
        const code = _meta?.['tributary/code'];
        return code ? { code, message: content[0].text } : content[0].text;
      } catch (error) {
        if (signal.aborted) return GIVEN_UP;
        throw error;
      }
    },
    async close() {
      await client.close();
      child?.kill();
    },
  };
}
