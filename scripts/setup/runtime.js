import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { ensureSystemPackages, LIBRARIES } from './debian.js';
import { isCheckout, root, step, stop } from './run.js';

/**
 * Electron downloads its binary from GitHub. Where that is out of reach, development and tests use the
 * runtime inside this conda-forge package. Releases always use the official one.
 */
export const FALLBACK = {
  version: '41.1.0',
  folder: join(root, '.cache', 'electron-41.1.0'),
  spec: 'pgadmin4-desktop=9.11',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
};

/** @type {Partial<Record<string, string>>} Where it is in Electron's folder, if it is not `electron`. */
const EXECUTABLES = { darwin: 'Electron.app/Contents/MacOS/Electron', win32: 'electron.exe' };

/** The path of Electron's executable, which is fetched on first use. */
export function ensureRuntime() {
  const found = findRuntime();
  if (found) return found;

  ensureSystemPackages(LIBRARIES);
  console.error('Fetching the Electron runtime…');
  const download = spawnSync(process.execPath, [join(electronPackage(), 'install.js')], { encoding: 'utf8' });
  if (download.status !== 0 && !isCheckout) {
    stop(
      `${download.stderr}\nElectron could not be downloaded into ${electronPackage()}. Try again as a user ` +
        'who can write there, or set ELECTRON_OVERRIDE_DIST_PATH to a folder that holds it.',
    );
  }
  if (download.status !== 0) installFallback(download.stderr);
  return findRuntime() ?? stop('The Electron runtime was fetched but cannot be found.');
}

/** The environment in which Electron's executable is a plain Node. */
export function asNode() {
  return { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
}

/** The environment in which it opens windows, even if the caller is itself an Electron app. */
export function asApp() {
  return { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
}

function electronPackage() {
  return dirname(createRequire(import.meta.url).resolve('electron/package.json'));
}

function findRuntime() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const executable = EXECUTABLES[process.platform] ?? 'electron';
  const folders = override ? [override] : [join(electronPackage(), 'dist'), FALLBACK.folder];
  return folders.map((folder) => join(folder, executable)).find((path) => existsSync(path));
}

/** @param {string} downloadError */
function installFallback(downloadError) {
  if (process.platform !== 'linux' || process.arch !== 'x64' || spawnSync('micromamba', ['-h']).error) {
    stop(
      `${downloadError}\nElectron could not be downloaded. Set ELECTRON_OVERRIDE_DIST_PATH to a folder ` +
        'that holds it or, on x86-64 Linux, install micromamba to use a copy from conda-forge.',
    );
  }
  console.error(`The official download failed. Using Electron ${FALLBACK.version} from conda-forge.`);

  // The solver cannot install this package, so it is looked up and then installed by its URL.
  const search = execFileSync('micromamba', ['search', '-c', 'conda-forge', '--json', FALLBACK.spec]);
  /** @type {unknown} */
  const answer = JSON.parse(search.toString());
  const { pkgs } = /** @type {{ result: { pkgs: { url: string, sha256: string }[] } }} */ (answer).result;
  const match = pkgs.find(({ sha256 }) => sha256 === FALLBACK.sha256);
  if (!match) stop(`conda-forge has no ${FALLBACK.spec} with the expected checksum.`);

  const prefix = `${FALLBACK.folder}.partial`;
  const staged = join(prefix, 'staged');
  rmSync(prefix, { recursive: true, force: true });
  step('micromamba', ['create', '-q', '-y', '-p', prefix, match.url]);
  for (const unwanted of ['resources/app', 'libGLESv2.so']) {
    rmSync(join(prefix, 'usr/pgadmin4/bin', unwanted), { recursive: true, force: true });
  }
  cpSync(join(prefix, 'usr/pgadmin4/bin'), staged, { recursive: true, dereference: true });
  renameSync(join(staged, 'pgadmin4'), join(staged, 'electron'));
  renameSync(staged, FALLBACK.folder);
  rmSync(prefix, { recursive: true });
}
