// Uses an installed `tributary` as a new user would. It borrows the checkout's Electron runtime, and nothing else.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright';
import { expect } from 'playwright/test';
import manifest from '../../package.json' with { type: 'json' };

const TIMEOUT_MS = 60_000;
/** Keeps the app from the model servers of whoever runs this: `fetch` never connects to port 1. */
const NOWHERE = 'http://127.0.0.1:1';

const [bin = '', scratch = ''] = process.argv.slice(2);
const cwd = mkdtempSync(join(scratch, 'user-'));
const { PATH, DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR } = process.env;
const env = {
  ...{ PATH, DISPLAY, XAUTHORITY, DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR },
  HOME: cwd,
  SHELL: '/bin/sh',
  OLLAMA_HOST: NOWHERE,
  LM_STUDIO_HOST: NOWHERE,
  NODE_LLAMA_CPP_GPU: 'false',
  ELECTRON_OVERRIDE_DIST_PATH: dirname(process.execPath),
};

const run = (...args: string[]) =>
  execFileSync(bin, args, { cwd, env, encoding: 'utf8', timeout: TIMEOUT_MS });

assert.equal(run('--version').trim(), manifest.version);
assert.match(run('mcp'), /tributary-docs.*connected/);
assert.deepEqual(JSON.parse(run('exec', 'return 6 * 7', '--json')), { value: 42, logs: [] });

// The fixtures have no types.
const { tinyModel } = (await import(import.meta.resolve('#fixtures/gguf.ts'))) as {
  tinyModel: (script: { says: string[] }) => Buffer;
};
const model = { provider: 'local', id: join(cwd, 'tiny.gguf') };
writeFileSync(model.id, tinyModel({ says: ['Hi.'] }));
mkdirSync(join(cwd, '.tributary'), { recursive: true });
writeFileSync(join(cwd, '.tributary/settings.json'), JSON.stringify({ model }));
assert.equal(run('ask', 'Hello'), 'Hi.\n');

// `tributary` passes no flags on to the window, so a wrapper around the runtime opens the debugging port.
const wrapper = `#!/bin/sh\nexec "${process.execPath}" "$@" --remote-debugging-port=0\n`;
writeFileSync(join(cwd, 'electron'), wrapper, { mode: 0o755 });
const app = spawn(bin, { cwd, env: { ...env, ELECTRON_OVERRIDE_DIST_PATH: cwd }, timeout: TIMEOUT_MS });
const exited = once(app, 'exit');
try {
  const browser = await chromium.connectOverCDP(await debuggingUrl());
  const [context] = browser.contexts();
  assert.ok(context);
  const page = context.pages()[0] ?? (await context.waitForEvent('page'));
  await page.getByRole('textbox', { name: 'Message' }).fill('Hello');
  await expect
    .poll(() => existsSync(join(cwd, '.tributary/logs/tributary.log')), { timeout: TIMEOUT_MS })
    .toBe(true);
  await browser.close();
} finally {
  app.kill();
  await exited;
}

async function debuggingUrl(): Promise<string> {
  const said = [];
  for await (const line of createInterface(app.stderr)) {
    const url = /^DevTools listening on (.+)/.exec(line)?.[1];
    if (url) return url;
    said.push(line);
  }
  throw new Error(`The window did not open.\n${said.join('\n')}`);
}
