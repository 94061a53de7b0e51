import { compact } from '#shared/json.ts';
import { isSensitive } from '#shared/sources/secret-look.ts';
import type { VariableReport } from '#shared/sources/source.ts';
import type { Environment } from '../../system/environment.ts';
import { globMatcher, type Matcher, namesMatching } from '../../system/patterns.ts';

/** What any program may need in order to run at all. Names are matched in any letter case. */
const BASE = [
  // Who and where the user is.
  'PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE LC_* TMPDIR TMP TEMP __CF_USER_TEXT_ENCODING PYTHONIOENCODING',
  // Their desktop.
  'DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_*',
  // Their network.
  '{HTTP,HTTPS,ALL,NO}_PROXY NODE_USE_ENV_PROXY NODE_USE_SYSTEM_CA NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE',
  // Windows.
  'SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH',
  'APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES* PROGRAMW6432 COMMONPROGRAM* PROCESSOR_* NUMBER_OF_PROCESSORS',
  // Where version managers keep their tools.
  'NVM_{DIR,BIN,HOME,SYMLINK} FNM_{DIR,MULTISHELL_PATH} VOLTA_HOME PNPM_HOME BUN_INSTALL DENO_{DIR,INSTALL}',
  'ASDF_{DIR,DATA_DIR} MISE_{DATA,CONFIG}_DIR {PYENV,RBENV,NODENV,DOTNET}_ROOT {CARGO,RUSTUP,JAVA}_HOME',
  'GOPATH GOROOT SDKMAN_DIR CONDA_PREFIX VIRTUAL_ENV HOMEBREW_PREFIX',
].flatMap((line) => line.split(' '));

/** MCP is UTF-8, and Python would read and write a pipe in the locale's code page. */
const FIXED = { PYTHONIOENCODING: 'utf-8' };

let base: Matcher | undefined;
const isBase = (name: string) => (base ??= globMatcher(BASE, { ignoreCase: true }))(name);

/** A setting of `env`, filled in, or left out for an unset reference. */
export interface GivenVariable {
  readonly name: string;
  readonly value: string | undefined;
  readonly secret: boolean;
}

/** A child's environment, and why each name is in it or not. */
export function childEnvironment(
  parent: Environment,
  allowlist: readonly string[],
  given: readonly GivenVariable[],
) {
  const isWildcard = (pattern: string) => /^\*+$/.test(pattern);
  const globs = allowlist.filter((pattern) => pattern !== '' && !isWildcard(pattern));
  const named = namesMatching(globs, Object.keys(parent), { ignoreCase: process.platform === 'win32' });

  const inherit = (name: string, value: string): VariableReport['reason'] => {
    if (name === 'ELECTRON_RUN_AS_NODE') return 'not_listed';
    if (named?.has(name)) return 'allowlist';
    if (isBase(name) && name !== 'XDG_ACTIVATION_TOKEN') return 'base';
    if (isSensitive(name, value) || name.startsWith('AWS_')) return 'looks_secret';
    return allowlist.some(isWildcard) ? 'allowlist' : 'not_listed';
  };

  const rows = new Map<string, GivenVariable & Pick<VariableReport, 'reason'>>();
  const keyOf = (name: string) => (process.platform === 'win32' ? name.toUpperCase() : name);
  for (const [name, value = ''] of Object.entries(compact({ ...parent, ...FIXED }))) {
    const reason = inherit(name, value);
    const passes = reason === 'base' || reason === 'allowlist';
    rows.set(keyOf(name), {
      name,
      reason,
      value: passes ? value : undefined,
      secret: isSensitive(name, value),
    });
  }
  for (const row of given) {
    const skipped = row.value === undefined;
    if (skipped && rows.get(keyOf(row.name))?.value !== undefined) continue;
    rows.set(keyOf(row.name), { ...row, reason: skipped ? 'unset' : 'env' });
  }

  const all = [...rows.values()].sort((a, b) => a.name.localeCompare(b.name));
  return {
    /** The allowlist could not be matched in time, and has let nothing through by name. */
    outOfTime: named === undefined,
    env: Object.fromEntries(all.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]]))),
    secrets: all.flatMap(({ value, secret }) => (secret && value ? [value] : [])),
    report: all.map(({ name, reason, value, secret }): VariableReport => ({
      name,
      reason,
      value: secret ? undefined : value,
    })),
  };
}
