// What a real catalog of tools costs, and how well it is searched. Each of its servers is served over HTTP.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer';
import { explain } from '#shared/failure.ts';
import { REMOTE_PROVIDER_IDS } from '#shared/models/providers.ts';
import { openHost } from '#fixtures/host.ts';
import { callFound, startModel } from '#fixtures/model.ts';
import { sharedLength } from '#fixtures/model/usage.ts';
import { remoteLab } from '#fixtures/servers.ts';
import { repo } from '#fixtures/world.ts';
import { interleaved, inWorld, timed } from './measure.ts';

const CHAIN_LENGTH = 50;
const TURNS = 20;
const MANY_TOOLS = 5000;
const TIMED_QUERIES = 100;

let servers;
let tasks;

async function hostWithCatalog(world, { copies = 1, described = true, meaning = false } = {}) {
  if (meaning) switchOnMeaning(world);
  const sources = {};
  for (const { name, description, tools } of servers) {
    const { url } = await remoteLab(world, { tools });
    for (let copy = 0; copy < copies; copy++)
      sources[copy === 0 ? name : `${name} ${copy}`] = {
        url,
        description: described ? description : undefined,
      };
  }
  world.sources(sources);
  const host = openHost(world, { role: 'command' });
  for (const source of host.sources.all) await source.connect();
  await host.close();

  // From here on the lists come from the cache, and no connection's heartbeat disturbs a timing.
  const cached = openHost(world, { role: 'command' });
  const search = (query) => cached.finder.search(cached.sources.all, query, 5);
  if (meaning) await untilRead(cached);
  return Object.assign(cached, { search, size: cached.finder.list(cached.sources.all).length });
}

/** The model and its vectors are kept between runs, since reading 5,000 tools takes minutes. */
function switchOnMeaning(world) {
  const kept = join(repo, '.cache/bench-search');
  world.settings({ search: { meaning: true } });
  mkdirSync(kept, { recursive: true });
  symlinkSync(kept, join(world.home, 'search'));
}

/** A search goes by words while the model is still reading, or if it has failed, and neither may pass for a figure. */
async function untilRead(host) {
  for (;;) {
    await host.finder.search([], 'tools', 0);
    const { tag, problem } = (await host.meaning()).state(host.config.current.search);
    if (problem) throw new Error(`The model for search by meaning cannot be used. ${explain(problem)}`);
    if (tag === 'ready') return;
  }
}

async function fetchModel(world) {
  // A world reaches no hub, so this one is given the user's own way there.
  const env = { ...process.env, HOME: world.userHome, TRIBUTARY_HOME: world.home };
  switchOnMeaning(world);
  await untilRead(openHost(world, { role: 'command', env }));
}

async function firstRequest(world) {
  const model = await startModel(world);
  const host = await hostWithCatalog(world);
  model.script({ text: 'Hello.' });
  await (
    await host.say('Hello')
  ).done;
  const detail = `tokens, with ${servers.length} servers and ${host.size} tools`;
  return { name: 'first_request', value: countTokens(model.requests[0].text), most: 2430, detail };
}

/** Each turn searches for a step of a task and calls the first hit. The mode changes after 7, and a source comes after 13. */
async function uncachedShare(world, provider) {
  const model = await startModel(world, { provider });
  const host = await hostWithCatalog(world);
  let chatId;
  for (const [turn, { steps }] of tasks.slice(0, TURNS).entries()) {
    if (turn === 13) {
      world.sources({ ...world.savedSources(), newcomer: { url: (await remoteLab(world)).url } });
      host.config.reload();
    }
    model.script(
      { reasoning: 'I need a tool.', calls: [{ name: 'search_tools', args: { query: steps[0] } }] },
      (request) => callFound(/^- (\S+?):?(?: |$)/m.exec(request.results.at(-1))[1])(request),
      { reasoning: 'That will do.', text: 'Done.' },
    );
    const chat = await host.say(steps.join(' '), { chatId, mode: turn < 7 ? 'execute' : 'explore' });
    ({ chatId } = chat);
    if ((await chat.done).tag !== 'done' || model.refusals.length > 0)
      throw new Error(`${provider} refused the chat.`);
  }
  const tokensOf = (units) => units.reduce((total, unit) => total + countTokens(unit), 0);
  const missed = model.requests.map(({ units }, nth) =>
    tokensOf(units.slice(sharedLength(model.requests[nth - 1]?.units ?? [], units))),
  );
  return missed.reduce((total, tokens) => total + tokens) / tokensOf(model.requests.at(-1).units);
}

async function uncached() {
  const shares = [];
  for (const provider of REMOTE_PROVIDER_IDS)
    shares.push(await inWorld((world) => uncachedShare(world, provider)));
  const detail = REMOTE_PROVIDER_IDS.map((provider, nth) => `${provider} ${shares[nth].toFixed(3)}`).join(
    ', ',
  );
  return { name: 'uncached', value: Math.max(...shares), most: 1.02, detail };
}

async function recall(world, described, meaning = false) {
  const { search } = await hostWithCatalog(world, { described, meaning });
  let found = 0;
  for (const { steps, tools } of tasks) {
    const hits = (await Promise.all(steps.map(search))).flat().map(({ tool }) => tool.name);
    found += tools.filter((name) => hits.includes(name)).length;
  }
  const wanted = tasks.flatMap(({ tools }) => tools).length;
  const detail = `${found} of ${wanted} tools, ${described ? 'with' : 'without'} the servers' descriptions`;
  const name = `recall${meaning ? '_meaning' : ''}${described ? '' : '_undescribed'}`;
  return { name, value: found / wanted, least: 0.62, detail };
}

/** The target with the model is to be no worse than without it. */
async function recallByMeaning(described) {
  const byWords = await inWorld((world) => recall(world, described));
  const byMeaning = await inWorld((world) => recall(world, described, true));
  return { ...byMeaning, least: Math.floor(byWords.value * 1000) / 1000 };
}

/** The time of one warm search on each host, in milliseconds, over at most `most` evenly spread steps. */
async function searchTimes(hosts, most = Infinity) {
  const all = tasks.flatMap(({ steps }) => steps);
  const queries = all.filter((_, nth) => nth % Math.max(1, Math.ceil(all.length / most)) === 0);
  const searchAll = async ({ search }) => {
    for (const query of queries) await search(query);
  };
  for (const host of hosts) await searchAll(host);
  return interleaved(
    5,
    ...hosts.map((host) => async () => (await timed(() => searchAll(host))) / queries.length),
  );
}

async function searchGrowth(world, other) {
  const hosts = [await hostWithCatalog(world), await hostWithCatalog(other, { copies: 10 })];
  const times = await searchTimes(hosts);
  const detail = hosts.map(({ size }, index) => `${times[index].toFixed(1)} ms at ${size} tools`).join(', ');
  return { name: 'search_growth', value: times[1] / times[0], most: 12, detail };
}

async function searchMeaning(world, other) {
  const copies = Math.ceil(MANY_TOOLS / servers.flatMap(({ tools }) => tools).length);
  const hosts = [
    await hostWithCatalog(world, { copies }),
    await hostWithCatalog(other, { copies, meaning: true }),
  ];
  const [byWords, byMeaning] = await searchTimes(hosts, TIMED_QUERIES);
  const detail = `${byMeaning.toFixed(1)} ms against ${byWords.toFixed(1)} ms, at ${hosts[0].size} tools`;
  return { name: 'search_meaning', value: byMeaning / byWords, most: 2, detail };
}

/** Each call needs what the one before it answered. */
async function scriptShare(world) {
  const model = await startModel(world);
  world.sources({ lab: { url: (await remoteLab(world)).url } });
  const host = openHost(world);
  const tokensOf = async (answers) => {
    model.script(...answers);
    const chat = await host.say(`Follow the chain for ${CHAIN_LENGTH} links.`);
    // The loop pauses at its step limit.
    if ((await chat.done).problem?.code === 'step_limit') {
      await host.chats.retry(chat.chatId);
      await host.chats.run(chat.chatId)?.done;
    }
    const answered = chat.calls().filter(({ source, state }) => source && state.outcome?.kind === 'answered');
    if (answered.length !== CHAIN_LENGTH || chat.answer() !== 'Done.') throw new Error('The chain broke.');
    return model.requests.splice(0).reduce((total, { text }) => total + countTokens(text), 0);
  };

  const link = ({ results }) => ({
    calls: [{ name: 'mcp__lab__write', args: { count: Number(/\d+/.exec(results.at(-1) ?? '0')[0]) + 1 } }],
  });
  const code = `let count = 0;
for (let link = 0; link < ${CHAIN_LENGTH}; link++)
  count = Number(/\\d+/.exec((await mcp.lab.write({ count: count + 1 })).text)[0]);
return count;`;
  const steps = await tokensOf([...Array(CHAIN_LENGTH).fill(link), { text: 'Done.' }]);
  const script = await tokensOf([{ calls: [{ name: 'exec', args: { code } }] }, { text: 'Done.' }]);
  return {
    name: 'script_share',
    value: script / steps,
    most: 0.05,
    detail: `${script} tokens against ${steps}`,
  };
}

/** With names in `only`, just those are measured. */
export async function catalogFigures(folder, only) {
  [servers, tasks] = ['servers', 'tasks'].map((name) =>
    JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8')),
  );
  const inTwo = (measure) => inWorld((world) => inWorld((other) => measure(world, other)));
  const measures = {
    first_request: () => inWorld(firstRequest),
    uncached,
    recall: () => inWorld((world) => recall(world, true)),
    recall_undescribed: () => inWorld((world) => recall(world, false)),
    recall_meaning: () => recallByMeaning(true),
    recall_meaning_undescribed: () => recallByMeaning(false),
    search_growth: () => inTwo(searchGrowth),
    search_meaning: () => inTwo(searchMeaning),
    script_share: () => inWorld(scriptShare),
  };
  const named = Object.keys(measures).filter((name) => only.includes(name));
  const figures = [];
  for (const name of named.length > 0 ? named : Object.keys(measures)) {
    const fault = name.includes('meaning') && (await inWorld(fetchModel).catch((error) => error.message));
    console.error(fault ? `${name} is left out. ${fault}` : `Measuring ${name}…`);
    if (!fault) figures.push(await measures[name]());
  }
  return figures;
}
