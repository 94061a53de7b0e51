import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureSystemPackages } from '../setup/debian.js';
import { root, step } from '../setup/run.js';
import { installOnce } from './install.js';

export function prepareGraphics() {
  // It holds llvmpipe, a Vulkan device that runs on the processor.
  ensureSystemPackages(['mesa-vulkan-drivers']);
  /** @type {unknown} */
  const parsed = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const { overrides, devDependencies } = /** @type {typeof import('../../package.json')} */ (parsed);
  const specs = Object.keys(overrides['node-llama-cpp'])
    .filter((name) => /cuda|vulkan/.test(name))
    .map((name) => `${name}@${devDependencies['node-llama-cpp']}`);
  installOnce('builds', specs, (folder) => {
    mkdirSync(folder, { recursive: true });
    step('npm', ['pack', '--prefer-offline', '--loglevel=error', ...specs], { cwd: folder });
  });
}
