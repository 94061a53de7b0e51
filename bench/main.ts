import { join } from 'node:path';
import { runnerImport } from 'vite';

const { json } = JSON.parse(process.argv[2]);

// The core bundles its manual through Vite, so the benchmarks are loaded as the tests are.
const { module } = await runnerImport(join(import.meta.dirname, 'suites.ts'), { logLevel: 'error' });
const { figures } = module;

if (figures.length === 0) throw new Error('No benchmark has that name. docs/performance.md lists them.');
if (json) {
  console.log(JSON.stringify(Object.fromEntries(figures.map(({ name, value }) => [name, value])), null, 2));
} else {
  const rows = figures.map(({ name, value, most, least, detail }) => [
    name,
    String(Number(value.toPrecision(4))),
    most === undefined ? `at least ${least}` : `at most ${most}`,
    value <= (most ?? Infinity) && value >= (least ?? 0) ? 'met' : 'MISSED',
    detail,
  ]);
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    );
}
