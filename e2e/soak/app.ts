import { EventEmitter, once } from 'node:events';
import { launchElectron } from '#fixtures/electron.ts';
import { keepStill } from '#fixtures/window.ts';
import { repo } from '#fixtures/world.ts';
import { bounded } from './waiting.ts';

/** The built app, driven through the bridge that its own page uses. */
export async function startApp(world, executablePath = process.execPath) {
  const app = await launchElectron({
    executablePath,
    args: [repo, '--no-sandbox'],
    env: world.env,
  });
  const child = app.process();
  const exited = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), exited);
  world.defer(kill);
  const page = await app.firstWindow({ timeout: 90_000 });
  await page.getByRole('textbox', { name: 'Message' }).waitFor({ timeout: 90_000 });
  await keepStill(page);

  const chats = new EventEmitter();
  const statuses = {};
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.stack));
  await page.exposeFunction('heardOfChat', (chatId, events) => void chats.emit(chatId, events));
  await page.exposeFunction('heardOfSources', (changed) => void Object.assign(statuses, changed));
  await page.evaluate(async () => {
    const { subscribe, request } = window.tributary;
    subscribe('chatEvents', ({ chatId, events }) => {
      const ends = events.filter(({ type }) => type === 'run_ended');
      if (ends.length > 0) window.heardOfChat(chatId, ends);
    });
    const shown = {};
    const pass = ({ sources }) => {
      const changed = sources.filter(({ slug, status }) => shown[slug] !== status);
      for (const { slug, status } of changed) shown[slug] = status;
      return changed.length > 0 && window.heardOfSources(shown);
    };
    subscribe('workspace', pass);
    await pass((await request('workspace.get')).value);
  });

  return {
    /** Emits, under a chat's id, the ends of runs that the window is told of. */
    chats,
    /** By its slug, the status that the window shows for each source. */
    statuses,
    /** What the page has thrown. */
    errors,
    electron: app,
    pid: child.pid,
    page,
    kill,
    quit: () => bounded('Quitting', app.close()),
    async request(method, input) {
      // As text, since Playwright's own way to carry an object takes longer than most requests.
      const asked = page.evaluate(
        async (both) => JSON.stringify(await window.tributary.request(...both)),
        [method, input],
      );
      const reply = JSON.parse(await bounded(method, asked));
      if (!reply.ok) throw new Error(`${method} failed: ${JSON.stringify(reply.problem)}`);
      return reply.value;
    },
  };
}
