// npm run test:live -- --model ID [--provider NAME] [--base-url URL] [--context TOKENS] [--only NAME]
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { ensurePackages } from './setup/checkout.js';
import { runOnTestDesktop } from './setup/desktop.js';
import { root, stop } from './setup/run.js';

const text = /** @type {const} */ ({ type: 'string' });
const { values } = parseArgs({
  options: { model: text, provider: text, 'base-url': text, context: text, only: text },
});
const { model: id, 'base-url': baseUrl, context: contextTokens, only } = values;
if (!id) stop('Usage: npm run test:live -- --model FILE.gguf. See docs/built-in-model.md for the rest.');

const provider = values.provider ?? (baseUrl ? 'openai-compatible' : 'local');
// npm runs a script in the package's folder, wherever the command was typed.
const file = resolve(process.env.INIT_CWD ?? '.', id);
if (provider === 'local' && !existsSync(file)) stop(`There is no file ${file}.`);

ensurePackages();
const model = { provider, id: provider === 'local' ? file : id, baseUrl, contextTokens };
process.exit(await runOnTestDesktop(resolve(root, 'e2e/live/main.ts'), [JSON.stringify({ model, only })]));
