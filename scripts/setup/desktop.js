import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureSystemPackages, LIBRARIES, TEST_TOOLS } from './debian.js';
import { foreground, root } from './run.js';
import { asNode, ensureRuntime } from './runtime.js';

/** Secrets go to the keyring's collection in memory. The one on disk is written out whole at every change. */
const WITH_KEYRING = `
  printf throwaway | gnome-keyring-daemon --unlock --components=secrets >/dev/null
  dbus-send --session --print-reply --dest=org.freedesktop.secrets /org/freedesktop/secrets \\
    org.freedesktop.Secret.Service.SetAlias string:default objpath:/org/freedesktop/secrets/collection/session \\
    >/dev/null 2>&3 || exit
  exec "$@" 2>&3`;

/**
 * Runs a script on Electron's own Node, the one that ships. On Linux it gets a virtual display and an
 * unlocked keyring of its own, so that it touches neither the user's screen nor their secrets.
 * @param {string} script
 * @param {string[]} args
 * @param {string[]} [within] A command that runs all of that, on Linux.
 */
export async function runOnTestDesktop(script, args, within = []) {
  const electron = ensureRuntime();
  const nodeArgs = ['--require', join(root, 'scripts/setup/plain-node.cjs'), script, ...args];
  const env = { ...asNode(), NODE_NO_WARNINGS: '1' };
  if (process.platform !== 'linux') return foreground(electron, nodeArgs, { cwd: root, env });

  ensureSystemPackages([...LIBRARIES, ...TEST_TOOLS]);
  const scratch = mkdtempSync(join(tmpdir(), 'tributary-desktop-'));
  try {
    // The bus and the keyring chatter on stderr, so only the script's own is kept, by way of descriptor 3.
    const session = ['sh', '-c', 'exec dbus-run-session -- "$@" 3>&2 2>/dev/null', 'sh'];
    const keyring = ['sh', '-c', WITH_KEYRING, 'sh'];
    // By default the display restarts whenever its last window closes, just as the next test opens one.
    const display = ['-a', '-s', '-screen 0 1600x1000x24 -noreset'];
    const [command = '', ...rest] = [
      ...within,
      'xvfb-run',
      ...display,
      ...session,
      ...keyring,
      electron,
      ...nodeArgs,
    ];
    return await foreground(command, rest, {
      cwd: root,
      env: { ...env, XDG_DATA_HOME: scratch, XDG_RUNTIME_DIR: scratch, WAYLAND_DISPLAY: undefined },
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
