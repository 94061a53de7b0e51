// What the product has left on the disk: its files, its log and its database.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

/** Compiled code and Chromium's caches, which grow with the code that has been run. */
const CACHES = /^electron\/(compiled|[\w ]*Cache)\//;
/** Nothing of these may be left once the last core has ended. */
const PASSING = /^(run|locks|socket)\/|\.tmp$/;

function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.map(({ parentPath, name }) => relative(folder, join(parentPath, name)));
}

const inHome = ({ world }) => filesIn(world.home).filter((path) => !CACHES.test(path));
const temporary = ({ world, processes }) => [...readdirSync(world.env.TMPDIR), ...processes.sandboxFolders()];

export const heldOnDisk = (stage) => ({
  'the home': { files: inHome(stage).length },
  'the temporary folder': { files: temporary(stage).length },
});

export function leftOnDisk(stage) {
  const left = [...inHome(stage).filter((path) => PASSING.test(path)), ...temporary(stage)];
  return left.length > 0 ? [`${left.length} files were left behind: ${left.slice(0, 10).join(', ')}`] : [];
}

/** A core goes on after an error that nothing caught, and only its log tells. */
export function errorsLogged({ home }) {
  const folder = join(home, 'logs');
  const texts = existsSync(folder)
    ? readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'))
    : [];
  return texts.flatMap((text) => text.match(/^.*\[error\].*(\n {4}.*){0,4}/gm) ?? []);
}

/** `most` has the number of rows that each table may hold. One that it does not name must be empty. */
export function checkDatabase({ world, books, violations }, most) {
  const db = new DatabaseSync(join(world.home, 'tributary.db'), { readOnly: true });
  try {
    const { integrity_check: integrity } = db.prepare('PRAGMA integrity_check').get();
    if (integrity !== 'ok') violations.push(`The database is damaged: ${integrity}`);

    const tables = db.prepare(
      `SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*'`,
    );
    const rows = tables
      .all()
      .map(({ name }) => [name, db.prepare(`SELECT count(*) AS n FROM ${name}`).get().n]);
    for (const [name, count] of rows)
      if (count > ({ activity: Infinity, ...most }[name] ?? 0))
        violations.push(`The table ${name} has ${count} rows.`);

    const activity = db
      .prepare('SELECT source AS slug, tool, front_end AS frontEnd, outcome FROM activity')
      .all();
    violations.push(...gapsInActivity(activity, books.calls));
    return rows.flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : [])).join(', ');
  } finally {
    db.close();
  }
}

/** Activity holds no arguments, so it is compared by source, tool and front end. */
function gapsInActivity(activity, calls) {
  const keyOf = ({ slug, tool, frontEnd }) => `${slug}, ${tool} from a ${frontEnd}`;
  const [recorded, made] = [Map.groupBy(activity, keyOf), Map.groupBy(calls, keyOf)];
  return [...new Set([...recorded.keys(), ...made.keys()])].flatMap((key) => {
    const [rows, own] = [recorded.get(key) ?? [], made.get(key) ?? []];
    // A call whose core or caller died may never have reached the core. Any other has its row.
    const certain = own.filter(({ runs, mayBeUnheard }) => runs > 0 || !mayBeUnheard).length;
    const ran = own.filter(({ runs }) => runs > 0).length;
    const fine = rows.filter(({ outcome }) => outcome === 'ok').length;
    return rows.length >= certain && rows.length <= own.length && fine <= ran
      ? []
      : `${key}: Activity has ${rows.length} calls, ${fine} of them fine. ${own.length} were made, and ${ran} ran.`;
  });
}
