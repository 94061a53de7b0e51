import { join } from 'node:path';
import { runnerImport } from 'vite';
import { soakKills } from './kills.ts';

const [seed, faults, kills] = process.argv.slice(2).map(Number);

function print(title, { figures, violations }) {
  console.log(`${title}, seed ${seed}`);
  for (const [name, value] of Object.entries(figures)) console.log(`  ${name}: ${value}`);
  for (const violation of violations) console.log(`  VIOLATED: ${violation}`);
  return violations.length;
}

let violated = 0;
if (faults > 0) {
  // The core bundles its manual through Vite, so it is loaded as in the tests.
  const { module } = await runnerImport(join(import.meta.dirname, 'load.ts'), { logLevel: 'error' });
  violated += print(`${faults} faults`, module.report);
}
if (kills > 0) violated += print(`${kills} kills`, await soakKills(seed, kills));
console.log(violated === 0 ? 'Everything held.' : `${violated} violations.`);
process.exit(violated === 0 ? 0 : 1);
