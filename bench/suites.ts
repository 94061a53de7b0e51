import { attached } from './attached.ts';
import { browse } from './browse.ts';
import { catalogFigures } from './catalog.ts';
import { call, connect, growth, sandbox } from './core.ts';
import { gateway } from './gateway.ts';
import { stall } from './stall.ts';
import { idle, startUp } from './start-up.ts';
import { open, stream } from './window.ts';

const { catalog, only } = JSON.parse(process.argv[2]);
const SPEED = [
  [startUp, 'launch', 'memory'],
  [idle, 'idle'],
  [connect, 'connect'],
  [sandbox, 'sandbox'],
  [call, 'call'],
  [attached, 'attached'],
  [gateway, 'gateway_call', 'gateway_list', 'gateway_memory'],
  [open, 'open'],
  [stream, 'stream'],
  [growth, 'growth'],
  [stall, 'stall'],
  [browse, 'browse'],
];

export const figures = catalog ? await catalogFigures(catalog, only) : [];
for (const [measure, ...names] of SPEED) {
  if (only.length > 0 ? !names.some((name) => only.includes(name)) : catalog) continue;
  console.error(`Measuring ${new Intl.ListFormat('en').format(names)}…`);
  figures.push(...(await measure()));
}
