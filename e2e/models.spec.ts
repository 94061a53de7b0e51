import { expect } from 'playwright/test';
import { inspect } from './fixtures/inspect.ts';
import { API_KEY, startModel } from './fixtures/model.ts';
import { launch, test } from './fixtures/window.ts';

const usage = { input: 40_000, cached: 30_000, output: 500 };

test('several providers are set up, each chat has its own model and effort, and what they cost is shown', async ({
  world,
}) => {
  const claude = await startModel(world, { provider: 'anthropic', configure: false });
  const own = await startModel(world, { configure: false });
  for (const model of [claude, own]) model.otherwise = { text: `This is ${model.id}.`, usage };
  const ui = await launch(world);
  const { page, main, button } = ui;
  const field = (label) => main.getByLabel(label, { exact: true }).and(main.locator('input, select'));
  const saved = main.getByRole('list', { name: 'Your models' }).getByRole('listitem');
  const menu = page.getByTitle('Change the model');

  await button('Settings').click();
  await field('Address').fill(claude.origin);
  await field('API key').fill(API_KEY);
  await field('Model').fill(claude.id);
  await button('Save').click();
  await expect(saved).toHaveText([/claude-opus-5-5Default/]);

  await main.getByRole('radio', { name: 'OpenAI-compatible' }).click();
  await field('Service').selectOption('Groq');
  await expect(field('Address')).toHaveValue('https://api.groq.com/openai/v1');
  await expect(main).toContainText('Or set GROQ_API_KEY');
  await field('Service').selectOption('Another server');
  await field('Address').fill(own.origin);
  await field('Model').fill(own.id);
  await button('Save').click();
  await expect(saved).toHaveText([/claude-opus-5-5Default/, /scripted.*Make default/]);
  await inspect(ui, 'models-settings');
  await main.getByRole('radio', { name: 'Anthropic' }).click();
  await expect(field('Address')).toHaveValue(claude.origin);

  await button('New chat').click();
  await menu.click();
  await page.getByLabel('Reasoning effort').selectOption('Low');
  await expect(page.getByRole('option', { name: 'another-model' })).toHaveCount(2);
  await inspect(ui, 'models-menu');
  await page.keyboard.press('Escape');
  await ui.send('Who are you?');
  await expect(ui.log).toContainText('This is claude-opus-5-5.');
  expect(claude.requests[0].body.output_config).toEqual({ effort: 'low' });
  await page.getByRole('button', { name: /of 1M.*\$0\.06/ }).click();
  await expect(page.getByRole('region', { name: 'This chat so far' })).toContainText(
    /40,000.*30,000 \(75%\).*500.*\$0\.06/,
  );
  await inspect(ui, 'models-cost');
  await page.keyboard.press('Escape');

  await menu.click();
  await page.getByRole('option', { name: 'scripted' }).click();
  await ui.send('And now?');
  await expect(ui.log).toContainText('This is scripted.');
  await button('New chat').click();
  await expect(menu).toHaveText('claude-opus-5-5');

  await button('Activity').click();
  await page.getByRole('radio', { name: 'Tokens and cost' }).click();
  await expect(main.getByRole('row')).toHaveText([
    /Day/,
    /claude-opus-5-5140,00075%500\$0\.06/,
    /scripted.*unknown/,
  ]);
  await inspect(ui, 'models-spending');

  await button('Settings').click();
  await button('Remove the key').click();
  await expect(main).toContainText('Or set ANTHROPIC_API_KEY');
  await button('Make default').click();
  await expect(saved).toHaveText([/scriptedDefault/, /claude-opus-5-5/]);
  await button('Remove', saved.last()).click();
  await button('Remove', ui.dialog).click();
  await expect(saved).toHaveCount(1);
});

test('a message joins a run, silence is shown, and an answer that broke off does not pass for one', async ({
  world,
}) => {
  const model = await startModel(world);
  world.settings({ model: { ...model.settings, idleTimeoutMs: 15_000 } });
  const ui = await launch(world);
  const waiting = ui.log.getByRole('group', { name: 'Waiting message' });
  model.script({ text: 'The total is 41', ending: 'hang' }, { text: 'The total is 4,100 euros.' });
  await ui.send('What is the total?');
  await expect(ui.log).toContainText('The total is 41');

  await ui.send('In dollars');
  await ui.button('Take back').click();
  await expect(ui.composer).toHaveValue('In dollars');
  await ui.send('In euros');
  await expect(waiting).toContainText('In euros');
  await ui.composer.fill('One more thing');
  await expect(ui.log.getByRole('timer')).toContainText('The model has sent nothing for');
  await inspect(ui, 'models-silent');

  await expect(ui.button('Retry')).toBeVisible({ timeout: 30_000 });
  await inspect(ui, 'models-timeout');
  await ui.button('Retry').click();
  await expect(ui.log).toHaveText(
    'What is the total?An answer broke off hereIn eurosThe total is 4,100 euros.',
  );
  expect(model.requests[1].text).not.toContain('total is 41');
});
