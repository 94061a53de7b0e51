// What the faults and the kills share: a throwaway home with a model and sources, and the checks on what is left.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { startModel } from '#fixtures/model.ts';
import { createWorld } from '#fixtures/world.ts';
import { mapValues } from '#shared/json.ts';
import { CLIENT, signIn } from './callers/outside.ts';
import { obey } from './callers/window.ts';
import { createBooks } from './checks/books.ts';
import { checkDatabase, errorsLogged, heldOnDisk, leftOnDisk } from './checks/home.ts';
import { commandOf, openedBy, signal, watchProcesses } from './checks/processes.ts';
import { createGrowth, heldBy } from './checks/resources.ts';
import { bounded, until } from './waiting.ts';

/** Runs `play`, which adds to the stage's `figures` and `violations`, and gives those. */
export async function onStage(play) {
  const world = createWorld();
  mkdirSync((world.env.TMPDIR = join(world.root, 'tmp')));
  const violations = [];
  const [books, growth, processes] = [
    createBooks(violations),
    createGrowth(violations),
    watchProcesses(world),
  ];
  const model = await startModel(world);
  model.otherwise = obey;
  const logged = new Set();
  const readLog = () => errorsLogged(world).forEach((entry) => logged.add(entry));

  const stage = {
    ...{ world, model, books, processes, violations },
    figures: {},

    async configure(servers, mcp = {}) {
      world.sources(mapValues(servers, ({ definition }) => definition));
      world.settings({
        model: { ...model.settings, contextTokens: 1_000_000 },
        clients: { [CLIENT]: { mode: 'execute', tools: 'all' } },
        mcp,
      });
      await Promise.all(Object.entries(servers).map(([slug, { signsIn }]) => signsIn && signIn(world, slug)));
    },

    /** For when no call is under way. `more` has what others than the gateways hold. */
    async sample(gateways, more = {}) {
      const ofGateways = await Promise.all(
        gateways.map(async ({ name, pid }) => [`the gateway of ${name}`, await heldBy(world, pid)]),
      );
      const all = { processes: processes.living().length };
      growth.add({ ...more, ...Object.fromEntries(ofGateways), ...heldOnDisk(stage), all });
      const isOfHome = (target) => target.startsWith(world.home);
      const shared = processes.living('SOAK_PORT=').flatMap(openedBy).find(isOfHome);
      if (shared) violations.push(`A server has ${shared} open.`);
      readLog();
      model.requests.length = 0;
    },

    /** For when everything has been asked to end. `mostRows` is as for `checkDatabase`. */
    async checkRemains(mostRows) {
      await until('every process has ended', () => processes.living().length === 0).catch(() =>
        violations.push(`These outlived the last core: ${processes.living().map(commandOf).join(', ')}`),
      );
      violations.push(...leftOnDisk(stage));
      stage.figures.rows = checkDatabase(stage, mostRows);
    },
  };

  function clearAway() {
    for (const pid of processes.living()) signal(pid, 'SIGKILL');
    for (const folder of [...processes.sandboxFolders(), world.root])
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
  process.on('exit', clearAway);

  try {
    await play(stage);
  } catch (error) {
    violations.push(error.message);
  }
  books.checkWrites();
  growth.check();
  readLog();
  clearAway();
  await bounded('Cleaning up', world.end());
  return {
    figures: { ...stage.figures, ...books.figures(), ...growth.figures() },
    violations: [...violations, ...logged],
  };
}
