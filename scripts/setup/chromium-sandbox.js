// Chromium confines the window's processes. On Linux it needs either a user namespace or a helper that runs as root,
// and with neither it aborts.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stop } from './run.js';
import { asNode } from './runtime.js';

/** Ubuntu lets any program make a namespace, but then refuses it the mapping of its user. */
const PROBE = ['--user', '--map-root-user', 'true'];

/** The settings that can forbid namespaces: each with the value that does, and one that does not. */
const APPARMOR = { name: 'kernel.apparmor_restrict_unprivileged_userns', forbids: '1', allows: '0' };
const SETTINGS = [
  { name: 'kernel.unprivileged_userns_clone', forbids: '0', allows: '1' },
  { name: 'user.max_user_namespaces', forbids: '0', allows: '10000' },
  APPARMOR,
];

/**
 * The flags that the window needs. If the sandbox cannot start, this ends the process and says how to mend that.
 * @param {string} electron
 * @param {string[]} args The user's own.
 */
export function sandboxFlags(electron, args) {
  if (args.includes('--no-sandbox') || process.env.ELECTRON_DISABLE_SANDBOX !== undefined) return [];
  if (process.getuid?.() === 0) {
    console.error("Warning: Chromium's sandbox cannot run as root, so the window opens without it.");
    return ['--no-sandbox'];
  }
  if (process.platform !== 'linux' || !isRefused(spawnSync('unshare', PROBE))) return [];

  const executable = realpathSync(electron);
  const helper = join(dirname(executable), 'chrome-sandbox');
  const { uid, mode = 0 } = statSync(helper, { throwIfNoEntry: false }) ?? {};
  const canBeRoot = uid !== undefined && !ignoresSetuid(helper);
  if (canBeRoot && uid === 0 && (mode & 0o4001) === 0o4001) return [];
  if (mayUnshare(executable)) return [];
  return stop(advice(executable, canBeRoot ? helper : undefined));
}

/**
 * Lets one executable, and what it starts, make user namespaces. It confines nothing.
 * @param {string} name
 * @param {string} executable
 */
export function apparmorProfile(name, executable) {
  const literal = executable.replace(/["\\*?[\]{}^]/g, '\\$&');
  return ['abi <abi/4.0>,', `profile ${name} "${literal}" flags=(unconfined) {`, '  userns,', '}'];
}

/** @param {{ status: number | null }} probe A system without the program gives no status, and is not judged. */
function isRefused({ status }) {
  return status !== null && status !== 0;
}

/**
 * Electron may have an AppArmor profile of its own, which passes to the programs that it starts.
 * @param {string} executable
 */
function mayUnshare(executable) {
  const script = `process.exit(child_process.spawnSync('unshare', ${JSON.stringify(PROBE)}).status)`;
  return !isRefused(spawnSync(executable, ['-e', script], { env: asNode() }));
}

/** @param {string} file */
function ignoresSetuid(file) {
  const { stdout } = spawnSync('findmnt', ['-no', 'OPTIONS', '-T', file], { encoding: 'utf8' });
  return /\bnosuid\b/.test(stdout);
}

/**
 * @param {string} executable
 * @param {string | undefined} helper Only if it could run as root where it is.
 */
function advice(executable, helper) {
  const setting = SETTINGS.find(({ name, forbids }) => valueOf(name) === forbids);
  const byHelper = helper && `sudo chown root:root ${quoted(helper)} && sudo chmod 4755 ${quoted(helper)}`;
  const cause = `The window cannot open, because Chromium's sandbox needs user namespaces, and ${
    setting ? `${setting.name} is ${setting.forbids}` : 'this system or container forbids them'
  }.`;
  if (setting === APPARMOR) {
    // Each copy has a profile of its own, so that mending one does not break another.
    const name = `tributary-${createHash('sha256').update(executable).digest('hex').slice(0, 8)}`;
    const [file, lines] = [`/etc/apparmor.d/${name}`, apparmorProfile(name, executable).map(quoted)];
    return paragraphs(
      `${cause} That is the default from Ubuntu 24.04 on. To allow them for this copy of Tributary, run:`,
      `  printf '%s\\n' ${lines.join(' ')} | sudo tee ${file} && sudo apparmor_parser -r ${file}`,
      byHelper && `Or let Chromium's helper run as root. That mends the window, but not sandboxed sources:`,
      byHelper && `  ${byHelper}`,
    );
  }
  if (byHelper) return paragraphs(`${cause} Its helper can do without them as root. Run:`, `  ${byHelper}`);
  if (setting)
    return paragraphs(`${cause} To allow them, run:`, `  sudo sysctl -w ${setting.name}=${setting.allows}`);
  return `${cause} Allow them, or set ELECTRON_DISABLE_SANDBOX=1 to open the window without that protection.`;
}

/** @param {(string | undefined)[]} texts */
function paragraphs(...texts) {
  return [...texts.filter(Boolean), 'Then start Tributary again.'].join('\n\n');
}

/** @param {string} name */
function valueOf(name) {
  const file = `/proc/sys/${name.replace('.', '/')}`;
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

/** @param {string} word */
function quoted(word) {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
