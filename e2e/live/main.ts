// Puts the tasks to a real model, through the real core and real servers.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { wrapLanguageModel } from 'ai';
import { createServer } from 'vite';
import { resultText } from '#shared/content.ts';
import { explain, toProblem } from '#shared/failure.ts';
import { PROVIDERS } from '#shared/providers.ts';
import { createWorld, repo } from '../fixtures/world.ts';
import { setUpSources, TASK_SETS } from './tasks.ts';

const MAX_STEPS = 6;
const MAX_OUTPUT_TOKENS = 256;

const { model, only = '' } = JSON.parse(process.argv[2]);
/** Playwright empties test-results. */
const TRANSCRIPTS = join(repo, '.cache/live', model.provider);

// The core reads its manual through Vite.
const vite = await createServer({
  configFile: false,
  root: repo,
  server: { middlewareMode: true, ws: false, watch: null },
  optimizeDeps: { noDiscovery: true },
});
const world = createWorld();
world.defer(() => vite.close());
try {
  world.settings({ model });
  await setUpSources(world);
  for (const [name, value] of Object.entries(process.env))
    if (PROVIDERS[model.provider]?.keyVariables.includes(name) || /_proxy$|CA_CERTS$/i.test(name))
      world.env[name] = value;
  const { openHost } = await vite.ssrLoadModule('/e2e/fixtures/host.ts');
  const host = openHost(world);
  const chosen = await host.models.current();
  mkdirSync(TRANSCRIPTS, { recursive: true });
  for (const [set, all] of Object.entries(TASK_SETS)) {
    const tasks = all.filter(({ name }) => set === only || name.includes(only));
    if (tasks.length > 0) await runTasks(host, chosen, set, tasks);
  }
  console.log(`The transcripts of the tuning tasks are in ${TRANSCRIPTS}.`);
} catch (error) {
  console.error(explain(toProblem(error)));
  process.exitCode = 1;
} finally {
  await world.end();
}

async function runTasks(host, chosen, set, tasks) {
  const total = { passed: 0, input: 0, output: 0 };

  for (const task of tasks) {
    const used = { steps: 0, input: 0, output: 0 };
    host.models.current = async () => metered(chosen, used);
    const excluded = host.sources.all
      .map(({ configured }) => configured.slug)
      .filter((slug) => !task.sources.includes(slug));
    const chat = await host.say(task.prompt, { excluded });
    const ending = await chat.done;
    const fault = faultOf(task, chat, ending);
    if (set === 'tuning')
      writeFileSync(join(TRANSCRIPTS, `${task.name.replaceAll(' ', '-')}.txt`), written(task, chat, fault));
    console.log(`${fault ? '✗' : '✓'} ${task.name.padEnd(20)} ${tokens(used)}${fault ? `: ${fault}` : ''}`);
    total.passed += fault ? 0 : 1;
    total.input += used.input;
    total.output += used.output;
  }
  console.log(
    `\n${total.passed} of ${tasks.length} ${set} tasks succeeded with ${chosen.name}, using ${tokens(total)}.\n`,
  );
}

/** The model with its tokens counted. One on this computer is also kept brief, and leaves nothing to chance. */
function metered(chosen, used) {
  const isOwn = ['local', 'openai-compatible'].includes(model.provider);
  const middleware = {
    transformParams: ({ params }) => ({
      ...params,
      ...(isOwn && { temperature: 0, maxOutputTokens: MAX_OUTPUT_TOKENS }),
    }),
    async wrapStream({ doStream }) {
      if (++used.steps > MAX_STEPS) throw new Error(`No answer in ${MAX_STEPS} steps.`);
      const result = await doStream();
      const count = new TransformStream({
        transform(part, controller) {
          used.input += part.usage?.inputTokens.total ?? 0;
          used.output += part.usage?.outputTokens.total ?? 0;
          controller.enqueue(part);
        },
      });
      return { ...result, stream: result.stream.pipeThrough(count) };
    },
  };
  return { ...chosen, language: wrapLanguageModel({ model: reportingUsage(chosen), middleware }) };
}

/** A compatible server reports its tokens only if it is asked to, which the app has no need to do. */
function reportingUsage({ language, settings, endpoint: { provider, baseUrl, key } }) {
  if (provider !== 'openai-compatible') return language;
  const options = { name: 'compatible', baseURL: baseUrl, apiKey: key, includeUsage: true };
  return createOpenAICompatible(options)(settings.id);
}

function faultOf({ sources, tool, answer, file, holds }, chat, ending) {
  if (ending.tag === 'failed') return explain(ending.problem);
  const worked = chat.calls().filter(({ state }) => state.outcome?.result && !state.outcome.result.isError);
  const unused = sources.find((slug) => !worked.some(({ source }) => source?.slug === slug));
  if (unused) return chat.calls().length > 0 ? `no call to ${unused} worked` : 'it called no tool';
  if (tool && !worked.some((call) => call.tool === tool)) return `it did not call ${tool}`;
  if (answer && !answer.test(chat.answer() ?? '')) return 'the answer is wrong';
  return file && !holds.test(world.read(file) ?? '') ? `${file} does not hold it` : undefined;
}

function written({ prompt }, chat, fault) {
  const parts = chat
    .transcript()
    .entries.flatMap((entry) => (entry.kind === 'notice' ? entry : (entry.parts ?? [])));
  const lines = parts.map(({ kind, text, request, state }) => {
    if (kind !== 'call') return `${kind}: ${text}`;
    const { problem, result } = state.outcome;
    return `call: ${request.name} ${JSON.stringify(request.input)}\nresult: ${problem ? explain(problem) : resultText(result)}`;
  });
  return `${[`user: ${prompt}`, ...lines, `verdict: ${fault ?? 'succeeded'}`].join('\n\n')}\n`;
}

function tokens({ input, output }) {
  return `${input.toLocaleString('en')} tokens in and ${output.toLocaleString('en')} out`;
}
