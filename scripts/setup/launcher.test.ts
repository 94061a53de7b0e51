import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect } from 'vitest';
import { runCli } from '#fixtures/cli.ts';
import { localLab } from '#fixtures/servers.ts';
import { test } from '#fixtures/test.ts';
import { repo } from '#fixtures/world.ts';

const onLinux = describe.runIf(process.platform === 'linux');

onLinux('where user namespaces are forbidden', () => {
  /**
   * Opens the window as a user who may make no namespace, on a kernel with these settings. The runtime only says how
   * it was started, and as a plain Node it passes the probe if it `hasProfile`.
   */
  function open(world, { settings, env, hasProfile = false, allowsSetuid = true }) {
    const folder = "it's [here]";
    const script = `#!/bin/sh\n[ -n "$ELECTRON_RUN_AS_NODE" ] && exit ${hasProfile ? 0 : 1}\nshift; echo "started $*"`;
    const electron = world.write(`${folder}/electron`, script, 0o755);
    const helper = world.write(`${folder}/chrome-sandbox`, '', 0o755);
    // Every mount that bubblewrap makes is nosuid.
    if (allowsSetuid) world.write('bin/findmnt', '#!/bin/sh\necho rw', 0o755);
    mkdirSync(join(world.userHome, 'sys'));
    for (const [name, value] of Object.entries(settings)) world.write(`sys/${name}`, `${value}\n`);
    const args = [
      ...['--dev-bind', '/', '/', '--unshare-user', '--uid', '1000', '--disable-userns'],
      ...['--bind', join(world.userHome, 'sys'), '/proc/sys', 'node', join(repo, 'scripts/tributary.js')],
    ];
    const PATH = `${join(world.userHome, 'bin')}:${world.env.PATH}`;
    const own = { ...world.env, PATH, ELECTRON_OVERRIDE_DIST_PATH: join(electron, '..'), ...env };
    return new Promise((resolve) => {
      execFile('bwrap', args, { env: own }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr, electron, helper }),
      );
    });
  }

  /** Runs the commands that a message gives, with a `sudo` that shows what it was asked and given. */
  const obey = (message) =>
    execFileSync(
      'sh',
      ['-c', `sudo() { printf '%s|' "$@"; echo; cat; }\n${message.match(/^ {2}.*/gm).join('\n')}`],
      {
        encoding: 'utf8',
        input: '',
      },
    );

  const UBUNTU = { 'kernel/apparmor_restrict_unprivileged_userns': 1, 'kernel/unprivileged_userns_clone': 1 };

  test('on Ubuntu, the window does not start, and the fix is a profile for this copy', async ({ world }) => {
    const { code, stdout, stderr, helper } = await open(world, { settings: UBUNTU });
    expect([code, stdout]).toEqual([1, '']);
    const [name] = /tributary-[\da-f]{8}/.exec(stderr);
    expect(obey(stderr).split('\n')).toEqual([
      `tee|/etc/apparmor.d/${name}|`,
      'abi <abi/4.0>,',
      `profile ${name} "${world.userHome}/it's \\[here\\]/electron" flags=(unconfined) {`,
      '  userns,',
      '}',
      `apparmor_parser|-r|/etc/apparmor.d/${name}|`,
      `chown|root:root|${helper}|`,
      `chmod|4755|${helper}|`,
      '',
    ]);
  });

  test('with that profile, it starts in its sandbox', async ({ world }) => {
    expect(await open(world, { settings: UBUNTU, hasProfile: true })).toMatchObject({ stdout: 'started \n' });
  });

  test('elsewhere the fix is the helper', async ({ world }) => {
    const { stderr, helper } = await open(world, { settings: { 'user/max_user_namespaces': 0 } });
    expect(obey(stderr)).toBe(`chown|root:root|${helper}|\nchmod|4755|${helper}|\n`);
  });

  test('on a disk where the helper cannot be root, it is the setting', async ({ world }) => {
    const settings = { ...UBUNTU, 'kernel/unprivileged_userns_clone': 0 };
    const { stderr } = await open(world, { settings, allowsSetuid: false });
    expect(obey(stderr)).toBe('sysctl|-w|kernel.unprivileged_userns_clone=1|\n');
  });

  test('a user who has turned the sandbox off is not stopped', async ({ world }) => {
    const env = { ELECTRON_DISABLE_SANDBOX: '1' };
    expect(await open(world, { settings: UBUNTU, env })).toMatchObject({ code: 0, stderr: '' });
  });
});

// Only Windows takes this way, but a terminal can be driven only on Linux.
onLinux('when the launcher asks for a command', () => {
  async function type(world, args, prompt, keys) {
    const command = [process.execPath, ['--no-warnings', join(repo, 'out/main/cli.js'), ...args]];
    const launcher = world.write(
      'launcher.mjs',
      `import { withPrompts } from '${pathToFileURL(join(repo, 'scripts/setup/prompts.js'))}';
      process.exit(await withPrompts(...${JSON.stringify(command)}));`,
    );
    const child = spawn('script', ['-qec', `node ${launcher}`, '/dev/null'], { env: world.env });
    world.defer(() => child.kill());
    let screen = '';
    child.stdout.on('data', (chunk) => {
      if (!screen.includes(prompt) && (screen + chunk).includes(prompt)) child.stdin.write(keys);
      screen += chunk;
    });
    const [code] = await once(child, 'close');
    return { code, screen };
  }

  test('a secret arrives unseen', async ({ world }) => {
    const { definition } = localLab(world);
    world.sources({ lab: { ...definition, env: { ...definition.env, KEY: '${secret:KEY}' } } });
    const { code, screen } = await type(world, ['secret', 'set', 'lab', 'KEY'], 'KEY:', 'typed-secret\r');
    expect([code, screen.includes('typed-secret')]).toEqual([0, false]);
    expect((await runCli(world, ['call', 'lab', 'about'])).json.env.KEY).toBe('typed-secret');
  });

  test.for([
    ['y\r', 0, 1],
    ['\x03', 130, 0],
  ])('%j answers an approval', async ([keys, exit, calls], { world }) => {
    const lab = localLab(world);
    world.sources({ lab: lab.definition });
    const { code } = await type(world, ['exec', 'await mcp.lab.put()'], '[N] deny', keys);
    expect([code, lab.calls().length]).toEqual([exit, calls]);
  });
});
