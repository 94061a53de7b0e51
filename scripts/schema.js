// The schemas are TypeScript, so they are read on Electron's Node.
import { ensurePackages } from './setup/checkout.js';
import { root, step } from './setup/run.js';
import { asNode, ensureRuntime } from './setup/runtime.js';

ensurePackages();
step(ensureRuntime(), ['scripts/write-schemas.ts'], { cwd: root, env: asNode() });
