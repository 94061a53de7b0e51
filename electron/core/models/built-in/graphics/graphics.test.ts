// The published builds are too large for these tests, and are run as real peers. Here, small packages have their
// names, and `found` says what the model's process would find with them.
import { createHash, randomBytes } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { expect } from 'vitest';
import { runCli } from '#fixtures/cli.ts';
import { tinyModel } from '#fixtures/gguf.ts';
import { startNpmRegistry } from '#fixtures/npm-registry.ts';
import { test } from '#fixtures/test.ts';
import lock from '../../../../../package-lock.json' with { type: 'json' };
import manifest from '../../../../../package.json' with { type: 'json' };
import { Dispatchers, Network } from '../../../system/network.ts';
import { BUILDS, candidates, VERSION } from './builds.ts';
import { Graphics } from './graphics.ts';
import { registryFor } from './npm-registry.ts';

const [CUDA, OLDER_CUDA, VULKAN] = BUILDS['linux-x64'].map(({ name }) => name);
const packed = (name) => `node-llama-cpp-${name}-${VERSION}.tgz`;

async function setUp(world, { kinds = ['cuda', 'vulkan'], works }) {
  const builds = BUILDS['linux-x64'].map((build) => {
    world.write('package/bins/library.so', randomBytes(50_000));
    const file = join(world.userHome, packed(build.name));
    create({ file, cwd: world.userHome, gzip: true, sync: true }, ['package']);
    const content = readFileSync(file);
    return { ...build, bytes: content.length, sha256: createHash('sha256').update(content).digest('hex') };
  });
  const registry = await startNpmRegistry(world, (file) => join(world.userHome, file));
  const folder = join(world.home, 'llama.cpp', VERSION);
  const found = () => {
    const build = builds.find(({ name }) => works.includes(name) && existsSync(join(folder, name, 'bins')));
    return { kinds, card: build && { kind: build.kind, name: `A card by ${build.name}` } };
  };
  world.write('dev/dri/renderD128', '');
  const environment = async () => ({ ...world.env, NODE_LLAMA_CPP_GPU: undefined });
  const dispatchers = new Dispatchers();
  world.defer(() => dispatchers.close());
  const open = () =>
    new Graphics({
      home: world.home,
      builds: async () => candidates(builds, await environment(), join(world.userHome, 'dev')),
      runner: { survey: async () => found() },
      environment,
      network: new Network(environment, dispatchers),
      onChange: () => undefined,
    });
  return { registry, folder, open };
}

test('the pinned builds, the installed ones and their library are of one version', () => {
  const versions = [
    manifest.devDependencies['node-llama-cpp'],
    ...Object.values(manifest.optionalDependencies),
  ];
  expect(new Set(versions)).toEqual(new Set([VERSION]));
});

// npm cannot leave out one optional dependency of another package. So `overrides` in package.json points each build
// at a package for a processor that Electron does not run on, which npm then skips.
test('a checkout installs none of the builds that are fetched', () => {
  for (const { name } of Object.values(BUILDS).flat())
    expect(lock.packages[`node_modules/@node-llama-cpp/${name}`].cpu).toEqual(['riscv64']);
});

test.runIf(process.platform === 'linux')('a computer without a card needs no build', ({ world }) => {
  const kinds = (env) => candidates(BUILDS['linux-x64'], env, world.userHome).map(({ kind }) => kind);
  world.write('dri/card0', '');
  expect([kinds({}), kinds({ NODE_LLAMA_CPP_GPU: 'vulkan' })]).toEqual([[], ['vulkan']]);
  world.write('nvidiactl', '');
  expect([kinds({}), kinds({ NODE_LLAMA_CPP_GPU: 'false' })]).toEqual([['cuda', 'cuda', 'vulkan'], []]);
});

test.for([
  { works: [CUDA, VULKAN], fetched: [CUDA] },
  { works: [OLDER_CUDA, VULKAN], fetched: [CUDA, OLDER_CUDA] },
  { works: [VULKAN], fetched: [CUDA, OLDER_CUDA, VULKAN] },
  { kinds: ['vulkan'], works: [VULKAN], fetched: [VULKAN] },
  { kinds: ['vulkan'], works: [], fetched: [VULKAN] },
  { kinds: [], works: [], fetched: [] },
])('with a card that $works can run, $fetched is fetched, once', async (computer, { world }) => {
  const { registry, folder, open } = await setUp(world, computer);
  const [best] = computer.works;
  for (const graphics of [open(), open()]) {
    expect(await graphics.prepare()).toBe(best && folder);
    expect(await graphics.state()).toEqual(
      best ? { tag: 'ready', card: `A card by ${best}` } : { tag: 'unusable' },
    );
  }
  expect(registry.asked).toEqual(computer.fetched);
});

test('a download that is refused, stopped or wrong leaves the processor, and can be tried again', async ({
  world,
}) => {
  const { registry, folder, open } = await setUp(world, { kinds: ['cuda'], works: [CUDA] });
  world.write('.tributary/llama.cpp/3.0.0/linux-x64-cuda/package.json', {});
  const graphics = open();
  const retried = () => graphics.retry().then(() => graphics.state());

  registry.authorization = 'Bearer a-token';
  expect(await graphics.prepare()).toBeUndefined();
  expect((await graphics.state()).problem.message).toContain('did not give the build (HTTP 401)');
  world.write('.npmrc', `registry=${registry.origin}/npm\n//127.0.0.1:${registry.port}/:_authToken=a-token`);
  expect([await graphics.prepare(), registry.asked]).toEqual([undefined, []]);

  world.write(join(folder, packed(CUDA)), randomBytes(60_000));
  expect((await retried()).problem.code).toBe('bad_checksum');
  expect(readdirSync(folder)).toEqual([]);

  registry.stallAt = 20_000;
  const stalled = retried();
  await expect.poll(() => readFileSync(join(folder, `${packed(CUDA)}.part`)).length).toBe(20_000);
  expect(await graphics.state()).toMatchObject({ tag: 'downloading', received: 20_000 });
  await graphics.cancel();
  expect(await stalled).toEqual({ tag: 'stopped' });

  registry.stallAt = undefined;
  expect([(await retried()).tag, registry.offsets]).toEqual(['ready', [0, 20_000]]);
  expect([readdirSync(join(folder, '..')), readdirSync(folder)]).toEqual([[VERSION], [CUDA]]);
});

test('without a network, a build that was brought by hand is used, if a better one cannot be had', async ({
  world,
}) => {
  const { registry, folder, open } = await setUp(world, { works: [CUDA, VULKAN] });
  await registry.stop();
  cpSync(join(world.userHome, packed(VULKAN)), join(folder, packed(VULKAN)));
  const graphics = open();
  expect(await graphics.prepare()).toBe(folder);
  expect(await graphics.state()).toEqual({
    tag: 'ready',
    card: `A card by ${VULKAN}`,
    problem: expect.objectContaining({ code: 'connection_refused' }),
  });
});

test('a better build can be tried again, and one that has been deleted is fetched again', async ({
  world,
}) => {
  const { registry, folder, open } = await setUp(world, { works: [CUDA, VULKAN] });
  world.write(join(folder, packed(CUDA)), randomBytes(60_000));
  const graphics = open();
  await graphics.prepare();
  expect(await graphics.state()).toMatchObject({ tag: 'ready', problem: { code: 'bad_checksum' } });
  await graphics.retry();
  expect(await graphics.state()).toEqual({ tag: 'ready', card: `A card by ${CUDA}` });

  rmSync(join(folder, '..'), { recursive: true });
  expect([await graphics.prepare(), registry.asked]).toEqual([folder, [VULKAN, CUDA, CUDA]]);
});

test("npm's global file is under its prefix, and its lists and switches are read", ({ world }) => {
  world.write('tools/etc/npmrc', 'registry=https://mirror.test\nproxy=http://proxy.test');
  world.write('.npmrc', 'prefix=~/tools\nproxy=false\nnoproxy[]=a.test\nnoproxy[]=b.test');
  const { url, variables } = registryFor('@scope', { HOME: world.userHome });
  expect([url.href, variables]).toEqual(['https://mirror.test/', { no_proxy: 'a.test,b.test' }]);
});

test("a build comes through the proxy in npm's settings", async ({ world }) => {
  const { registry, folder, open } = await setUp(world, { works: [CUDA] });
  // A plain request through a proxy names the whole address, which this registry answers too.
  world.write('.npmrc', `registry=http://packages.test/\nproxy=${registry.origin}`);
  expect([await open().prepare(), registry.asked]).toEqual([folder, [CUDA]]);
});

test.for([
  ['', {}, 'https://registry.npmjs.org/', undefined],
  ['\uFEFF; Mine\r\nregistry = "https://a.test/npm"\r\n', {}, 'https://a.test/npm/', undefined],
  [
    'registry=https://a.test\n@scope:registry=https://b.test\n//a.test/:_authToken=t',
    {},
    'https://b.test/',
    undefined,
  ],
  ['registry=https://a.test', { NPM_CONFIG_REGISTRY: 'https://b.test' }, 'https://b.test/', undefined],
  ['registry=https://a.test/x/y\n//a.test/x/:_authToken=${T}', { T: 't' }, 'https://a.test/x/y/', 'Bearer t'],
  ['registry=https://a.test\n//a.test/:_auth=dTpw', {}, 'https://a.test/', 'Basic dTpw'],
  [
    'registry=https://a.test\n//a.test/:username=u\n//a.test/:_password="cA=="',
    {},
    'https://a.test/',
    'Basic dTpw',
  ],
  ['registry=https://u:p@a.test', {}, 'https://a.test/', 'Basic dTpw'],
])('reads the .npmrc %j', ([text, env, address, login], { world }) => {
  world.write('.npmrc', text);
  const own = { ...world.env, npm_config_globalconfig: join(world.root, 'none'), ...env };
  const { url, authorization } = registryFor('@scope', own);
  expect([url.href, authorization]).toEqual([address, login]);
});

test.runIf(`${process.platform}-${process.arch}` in BUILDS)(
  'a command says that the build has failed, and answers on the processor',
  async ({ world }) => {
    const wrong = world.write('wrong.tgz', Buffer.alloc(30e6));
    await startNpmRegistry(world, () => wrong);
    world.settings({
      model: { provider: 'local', id: world.write('tiny.gguf', tinyModel({ says: ['Hi.'] })) },
    });
    const { stdout, stderr } = await runCli(world, ['ask', 'Hello'], {
      env: { NODE_LLAMA_CPP_GPU: 'vulkan' },
    });
    expect(stdout).toBe('Hi.\n');
    expect(stderr).toMatch(/^Downloading llama.cpp for your graphics card: \d+% of 27 MB/m);
    expect(stderr).toMatch(/runs on the processor.*does not match its checksum/);
  },
);
