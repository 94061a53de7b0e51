import { soakFaults } from './faults.ts';
import { soakKills } from './kills/kills.ts';
import { onStage } from './stage.ts';

const [seed, faults, kills, mostMinutes] = process.argv.slice(2).map(Number);
const minutes = () => performance.now() / 60_000;
const isTimeUp = () => mostMinutes > 0 && minutes() > mostMinutes;

// Each stage ends its processes on the way out.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

/** Gives the number of violations. */
async function run(soak, count, what) {
  if (count === 0) return 0;
  let done = 0;
  let told = 0;
  const headline = () => `${done} of ${count} ${what} in ${minutes().toFixed(1)} minutes`;
  const { figures, violations } = await onStage((stage) => {
    function onProgress(sofar) {
      done = sofar;
      console.error([headline(), ...stage.violations.slice(told)].join('\n  VIOLATED: '));
      told = stage.violations.length;
    }
    return soak(stage, { seed, count, isTimeUp, onProgress });
  });
  console.log(`${headline()}, seed ${seed}`);
  for (const [name, value] of Object.entries(figures)) console.log(`  ${name}: ${value}`);
  for (const violation of violations) console.log(`  VIOLATED: ${violation}`);
  return violations.length;
}

// Each has a home of its own, and much of its time goes on waiting, so they run side by side.
const counts = await Promise.all([run(soakFaults, faults, 'faults'), run(soakKills, kills, 'kills')]);
const violated = counts[0] + counts[1];
console.log(violated === 0 ? 'Everything held.' : `${violated} violations.`);
process.exit(violated === 0 ? 0 : 1);
