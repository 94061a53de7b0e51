// bubblewrap shows a server only its own files. The library's helper then takes its Unix sockets away, through which it
// could reach the keyring and the core, and reports what it tries to write.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { startLinuxSandboxViolationMonitor } from '@anthropic-ai/sandbox-runtime/dist/sandbox/linux-violation-monitor.js';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import { clip, oneLine } from '#shared/text.ts';
import { ancestorsOf, realOf } from './paths.ts';
import { accessAt, type Plan } from './plan.ts';
import { findProgram } from './runtime.ts';
import { type System, unavailable } from './system.ts';

const PROXY_PORT = 3128;
const PROBE_MS = 20_000;
/** Where nothing that is given can replace them. */
const INSIDE = {
  helper: '/dev/sandbox/helper',
  socat: '/dev/sandbox/socat',
  proxy: '/dev/sandbox/proxy',
  watcher: '/dev/sandbox/watcher',
};
const INSTALLERS = {
  'apt-get': 'apt-get install',
  dnf: 'dnf install',
  pacman: 'pacman -S',
  zypper: 'zypper install',
  apk: 'apk add',
};

/** Carries the proxy's port to its socket, from outside the helper, for as long as the server runs. */
const RELAY = `${quote([INSIDE.socat, `TCP4-LISTEN:${PROXY_PORT},bind=127.0.0.1,fork,backlog=256`, `UNIX-CONNECT:${INSIDE.proxy}`])} >/dev/null 2>&1 &
until grep -qi ':0${PROXY_PORT.toString(16)} ' /proc/net/tcp; do kill -0 $! || exit 1; sleep 0.005; done
"$@"; code=$?; kill $!; exit $code`;

/** Those that have worked. A failure is looked into again, since the user may have mended it. */
const probes = new Map<string, Promise<unknown>>();

export const linux: System = {
  innerPort: PROXY_PORT,

  async obstacle(env, needsProxy) {
    const [bwrap, socat] = ['bwrap', 'socat'].map((name) => findProgram(name, '/', env));
    const missing = [...(bwrap ? [] : ['bubblewrap']), ...(socat || !needsProxy ? [] : ['socat'])];
    if (!bwrap || missing.length > 0) {
      const [, install = INSTALLERS['apt-get']] =
        Object.entries(INSTALLERS).find(([name]) => findProgram(name, '/', env)) ?? [];
      return unavailable(
        `The sandbox needs ${missing.join(' and ')}, which this computer lacks.`,
        `Run: sudo ${install} ${missing.join(' ')}`,
      );
    }
    if (!existsSync(helper())) return unavailable(`There is no sandbox for ${process.arch} processors.`);

    const words = [...common(false), '--remount-ro', '/dev', '--', INSIDE.helper, '/bin/sh', '-c', ':'];
    const probe = probes.get(bwrap) ?? promisify(execFile)(bwrap, words, { env: {}, timeout: PROBE_MS });
    probes.set(bwrap, probe);
    try {
      await probe;
      return undefined;
    } catch (error) {
      probes.delete(bwrap);
      const said = clip(oneLine(String((error as { stderr?: unknown }).stderr)), 300);
      return unavailable(
        'This system does not let the sandbox start.',
        `${said} ${namespaceAdvice()}`.trim(),
      );
    }
  },

  async enclose({ plan, entrance, words, cwd, userEnv, proxy, onSocket, onRefused }) {
    const writable = plan.rules.flatMap(({ path, access }) => (access === 'write' ? path : []));
    const isReadOnly = (path: string) => accessAt(plan.rules, realOf(path)) !== 'write';
    const watcher = startLinuxSandboxViolationMonitor(
      ({ line }) => {
        const [, call = '', path = ''] = /^deny (\S+) (.*)$/s.exec(line) ?? [];
        onRefused(path, call.startsWith('mkdir'));
      },
      {
        allowWritePaths: ['/dev', '/proc', ...writable],
        denyWritePaths: [
          ...plan.grounds.sealed.filter((path) => !isReadOnly(dirname(path))),
          ...[...entrance.aliases].flatMap(([alias, path]) => (isReadOnly(path) ? `${alias}/` : [])),
        ],
        resolveCommandText: String,
      },
    );
    if (watcher.observeSocketPath) await onSocket(watcher.observeSocketPath);
    await watcher.ready;

    const found = (name: string) => findProgram(name, '/', userEnv) ?? name;
    const socket = watcher.observeSocketPath;
    return {
      words: [
        found('bwrap'),
        ...common(accessAt(plan.rules, '/') === 'write'),
        ...(socket ? ['--ro-bind', socket, INSIDE.watcher] : []),
        ...(proxy
          ? [
              '--unshare-net',
              '--ro-bind',
              proxy.address,
              INSIDE.proxy,
              '--ro-bind',
              found('socat'),
              INSIDE.socat,
            ]
          : []),
        ...mountsOf(plan, cwd),
        ...['--remount-ro', '/dev', '--chdir', cwd, '--'],
        ...(proxy ? ['/bin/sh', '-c', RELAY, 'sh'] : []),
        ...[INSIDE.helper, '/bin/sh', '-c', entrance.script, 'sh', ...words],
      ],
      env: { ...(socket && { SRT_OBSERVE_SOCK: INSIDE.watcher }), ...entrance.env },
      close: watcher.stop,
    };
  },
};

function common(writesAll: boolean): string[] {
  // Root needs this to give the helper a namespace, and could change the kernel's settings by its id alone.
  const asRoot = ['--cap-add', 'CAP_SETFCAP', '--ro-bind', '/proc/sys', '/proc/sys'];
  return [
    ...['--unshare-user', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'],
    ...[
      writesAll ? '--bind' : '--ro-bind',
      '/',
      '/',
      '--proc',
      '/proc',
      '--dev',
      '/dev',
      '--tmpfs',
      '/dev/shm',
    ],
    ...(process.geteuid?.() === 0 ? asRoot : []),
    ...['--ro-bind', helper(), INSIDE.helper],
  ];
}

function mountsOf({ rules, links }: Plan, cwd: string): string[] {
  const isHidden = (path: string) => accessAt(rules, path) === 'none';
  const hidden = rules.flatMap(({ path, access }) => (access === 'none' ? path : []));
  // A mount cannot be renamed. Otherwise a server could move what is hidden to where it no longer is the next time.
  const pinned = hidden.flatMap(ancestorsOf).filter((path) => accessAt(rules, path) === 'write');
  const all = new Map([
    ...pinned.map((path) => [path, 'write'] as const),
    ...rules.map(({ path, access }) => [path, access] as const),
  ]);
  all.delete('/');
  return [
    ...[...all]
      .sort(([a], [b]) => a.length - b.length)
      .flatMap(([path, access]) => {
        if (access === 'none') return ['--tmpfs', path];
        const bind = access === 'read' ? '--ro-bind' : path.startsWith('/dev/') ? '--dev-bind' : '--bind';
        return [`${bind}-try`, path, path];
      }),
    ...links.flatMap(({ path, target }) => (isHidden(path) ? ['--symlink', target, path] : [])),
    ...(isHidden(realOf(cwd)) ? ['--dir', realOf(cwd)] : []),
    // A write to an empty folder in memory would seem to succeed, and then vanish.
    ...hidden.flatMap((path) => ['--remount-ro', path]),
  ];
}

function helper(): string {
  const manifest = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/package.json');
  return join(dirname(manifest), 'vendor/seccomp', process.arch, 'apply-seccomp').replace(
    'app.asar/',
    'app.asar.unpacked/',
  );
}

function namespaceAdvice(): string {
  const settings = [
    ['kernel/apparmor_restrict_unprivileged_userns', 0],
    ['kernel/unprivileged_userns_clone', 1],
  ] as const;
  const [name, value] = settings.find(([each]) => existsSync(`/proc/sys/${each}`)) ?? [
    'user/max_user_namespaces',
    10_000,
  ];
  return `It needs user namespaces, which a container may forbid. To allow them, run: sudo sysctl -w ${name.replace('/', '.')}=${value}`;
}
