// What a server is handed of its core's, and what is left of it once that core has been killed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { startAppCore } from '#fixtures/app-core.ts';
import { startCli } from '#fixtures/cli.ts';
import { startClient, statusOf } from '#fixtures/gateway.ts';
import { openHost } from '#fixtures/host.ts';
import { PROWLER, prowler } from '#fixtures/sandbox.ts';
import { localLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { isAlive, repo } from '#fixtures/world.ts';

const onLinux = test.runIf(process.platform === 'linux');

onLinux('a confined server cannot write to a file that its core has open', async ({ world }) => {
  const script = world.write('tools/server.sh', `echo "from the sandbox" >&40; exec node "${PROWLER}"`);
  world.sources({ p: { command: 'bash', args: [script], sandbox: { read: [repo] } } });
  const file = world.write('.tributary/open', '');
  const descriptor = openSync(file, 'a');
  world.defer(() => closeSync(descriptor));
  // Node keeps its first descriptors from its children. Chromium's come later, as this one does.
  const stdio = [...Array(40).fill('ignore'), descriptor];
  const args = [join(repo, 'out/main/cli.js'), 'call', 'p', 'shell', '{"line": "true"}'];
  const command = spawn(process.execPath, args, { stdio, env: { ...world.env, ELECTRON_RUN_AS_NODE: '1' } });
  const [code] = await once(command, 'exit');
  expect([code, world.read(file)]).toEqual([0, '']);
});

onLinux("the sockets of a killed core's sandbox are removed by the next core", async ({ world }) => {
  world.sources({ p: prowler({ hosts: [] }) });
  const { child, done } = startCli(world, ['call', 'p', 'shell', '{"line": "sleep 600"}'], { direct: true });
  const records = () => (existsSync(join(world.home, 'run')) ? readdirSync(join(world.home, 'run')) : []);
  await expect.poll(() => records().filter((name) => name.endsWith('.json'))).toHaveLength(3);
  child.kill('SIGKILL');
  await done;
  const folders = records()
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => JSON.parse(readFileSync(join(world.home, 'run', name), 'utf8')).socket ?? [])
    .map(dirname);
  expect(folders.map(existsSync)).toEqual([true, true]);

  world.sources({});
  await openHost(world).close();
  expect(folders.map(existsSync)).toEqual([false, false]);
});

test('the servers of a core that is killed as it hands over are ended by the app', async ({ world }) => {
  const lab = localLab(world, { grandchildren: true });
  world.sources({ lab: lab.definition });
  world.settings({ clients: { codex: { mode: 'execute' } } });
  const codex = await startClient(world);
  const stuck = codex.use('lab__write', { hang: true });
  await expect.poll(lab.calls).toEqual(['write']);
  const [{ core: headless }, left] = [await statusOf(world), lab.pids()];
  await startAppCore(world);

  process.kill(headless.pid, 'SIGKILL');
  expect([await stuck, await codex.use('lab__read')]).toEqual(['outcome_unknown', 'read got {}']);
  expect(left.filter(isAlive)).toEqual([]);
});
