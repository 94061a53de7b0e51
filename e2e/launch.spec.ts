import { expect } from 'playwright/test';
import { launch, test } from '#fixtures/window.ts';

/** Loads the page again, and holds its script back until `go` is called. */
async function startSlowly({ app, page }) {
  const held = await app.evaluateHandle(({ session }) => {
    const hold = Promise.withResolvers();
    session.defaultSession.webRequest.onBeforeRequest(({ resourceType }, pass) =>
      resourceType === 'script' ? hold.promise.then(() => pass({})) : pass({}),
    );
    return hold;
  });
  const go = () => held.evaluate(({ resolve }) => resolve());
  await page.reload({ waitUntil: 'commit' });
  const box = page.getByRole('textbox', { name: 'Type while Tributary starts' });
  await expect(box).toBeFocused();
  return { box, go };
}

test('what is typed before the app is drawn goes on in the composer, after the draft', async ({ world }) => {
  const ui = await launch(world);
  const { page, composer } = ui;
  const place = await composer.boundingBox();

  const first = await startSlowly(ui);
  await page.keyboard.type('/mc');
  expect(await first.box.boundingBox()).toEqual(place);
  await first.go();
  await expect(composer).toBeFocused();
  await expect(page.getByRole('option', { name: '/mcp' })).toBeVisible();
  await page.keyboard.type('p, or');
  await expect(composer).toHaveValue('/mcp, or');
  await page.evaluate(() => window.tributary.request('drafts.all'));

  const second = await startSlowly(ui);
  await page.keyboard.type('else');
  await second.go();
  await expect(composer).toHaveValue('/mcp, or\n\nelse');
});
