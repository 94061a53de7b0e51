import { once } from 'node:events';
import { _electron } from 'playwright';
import { repo } from '#fixtures/world.ts';
import { bounded } from './waiting.ts';

/** The built app, driven through the bridge that its own page uses. */
export async function startApp(world, executablePath = process.execPath) {
  const app = await _electron.launch({
    executablePath,
    args: [repo, '--no-sandbox'],
    env: world.env,
  });
  const child = app.process();
  const exited = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), exited);
  world.defer(kill);
  const page = await app.firstWindow();
  await page.getByRole('textbox', { name: 'Message' }).waitFor({ timeout: 90_000 });

  const endings = [];
  await page.exposeFunction('runEnded', (ending) => void endings.push(ending));
  await page.evaluate(() => {
    window.tributary.subscribe('chatEvents', ({ events }) => {
      for (const { type, ending } of events) if (type === 'run_ended') window.runEnded(ending);
    });
  });

  return {
    /** The ends of runs that the window has been told of. */
    endings,
    page,
    kill,
    quit: () => bounded('Quitting', app.close()),
    async request(method, input) {
      const asked = page.evaluate((both) => window.tributary.request(...both), [method, input]);
      const reply = await bounded(method, asked);
      if (!reply.ok) throw new Error(`${method} failed: ${JSON.stringify(reply.problem)}`);
      return reply.value;
    },
  };
}
