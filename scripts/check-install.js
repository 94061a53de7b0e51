// npm run check:install [-- tarball|git]
// Installs Tributary outside the checkout, into a project and globally, and weighs and tries each copy. The
// git URL gives what is committed.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ensurePackages } from './setup/checkout.js';
import { runOnTestDesktop } from './setup/desktop.js';
import { root, step, stop } from './setup/run.js';

/** On the disk, before Electron is downloaded. */
const MAX_MB = 200;

const ORIGINS = [
  { name: 'tarball', spec: resolve(root) },
  { name: 'git', spec: `git+${pathToFileURL(resolve(root)).href}` },
];

const [only] = process.argv.slice(2);
const origins = ORIGINS.filter(({ name }) => only === undefined || name === only);
if (origins.length === 0) stop('Usage: npm run check:install [-- tarball|git]');
if (process.platform !== 'linux') stop('This check runs only on Linux.');

ensurePackages();
const scratch = mkdtempSync(join(tmpdir(), 'tributary-install-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

for (const { name, spec } of origins) {
  const project = join(scratch, name);
  const prefix = join(scratch, `${name}-global`);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');

  npm(project, 'pack', spec);
  const packed = readdirSync(project).find((file) => file.endsWith('.tgz')) ?? stop('Nothing was packed.');
  const tarball = join(project, packed);

  npm(project, 'install', name === 'git' ? spec : tarball);
  await tryCopy(`${name}, in a project`, join(project, 'node_modules'), '.bin');
  npm(project, 'install', '--global', '--prefix', prefix, tarball);
  await tryCopy(`${name}, global`, prefix, 'bin');
}

/**
 * @param {string} cwd
 * @param {string[]} args
 */
function npm(cwd, ...args) {
  step('npm', [...args, '--prefer-offline', '--loglevel=error'], { cwd });
}

/**
 * @param {string} label
 * @param {string} folder All that npm has installed.
 * @param {string} commands The folder in it that has the commands.
 */
async function tryCopy(label, folder, commands) {
  const megabytes = Math.ceil(parseInt(execFileSync('du', ['-sB1', folder], { encoding: 'utf8' })) / 1e6);
  if (megabytes > MAX_MB) stop(`${label}: takes ${megabytes} MB, and the limit is ${MAX_MB} MB`);
  const bin = join(folder, commands, 'tributary');
  const code = await runOnTestDesktop(join(root, 'scripts/install/try-copy.ts'), [bin, scratch]);
  if (code !== 0) stop(`${label}: failed`);
  console.log(
    `${label}: takes ${megabytes} MB; --version, mcp, exec, the built-in model and the window work`,
  );
}
