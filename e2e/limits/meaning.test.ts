// Search by meaning.
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { openHost } from '#fixtures/host.ts';
import { embedderInFolder, storedVectors, tinyEmbedder } from '#fixtures/meaning.ts';
import { vectorsOf } from '../../electron/core/meaning/thread/vectors.ts';
import { holdTimers } from './harness/clock.ts';
import { times } from './harness/input.ts';
import { past } from './harness/past.ts';

async function withEmbedder(world) {
  const settings = embedderInFolder(world);
  world.settings({ search: settings });
  const meaning = await openHost(world).meaning();
  return {
    compare: async (texts) => (await meaning.compare(settings, texts, 'rain'))?.map(Math.round).join(),
    state: () => meaning.state(settings),
  };
}

/** As if an earlier search had read these. */
function store(world, texts) {
  const vectors = vectorsOf({ ...tinyEmbedder().model, vectors: join(world.home, 'search/vectors.db') });
  vectors.put(new Map(texts.map((text) => [text, new Float32Array(5)])));
  return vectors;
}

past('Tools and sources that are searched by meaning', async ({ world, limit }) => {
  const { compare } = await withEmbedder(world);
  expect(await compare(times(limit, () => 'weather'))).toBe(times(limit, () => 1).join());
  expect(await compare(times(limit + 1, () => 'weather'))).toBeUndefined();
});

past('What is read of a text for its meaning', async ({ world, limit }) => {
  const { compare } = await withEmbedder(world);
  // Two tokens mark its start and its end.
  const endingIn = (tokens) => `${'x '.repeat(tokens - 3)}weather`;
  expect(await compare([endingIn(limit), endingIn(limit + 1)])).toBe('1,0');
});

past('Vectors that are kept', async ({ world, limit }) => {
  const { compare } = await withEmbedder(world);
  const vectors = store(world, times(limit, String));
  expect(await compare(['0', 'weather', 'money'])).toBe('0,1,0');
  expect(storedVectors(world).kept).toBe(limit);
  expect([...vectors.get(['0', '1', '2', '3']).keys()]).toEqual(['0', '3']);
});

past('Waiting for new tools to be read', async ({ world, limit }) => {
  const { compare, state } = await withEmbedder(world);
  const texts = times(3000, (n) => `weather ${n}`);
  const restore = holdTimers(world);
  let isOver = false;
  const first = compare(texts).finally(() => (isOver = true));
  // The thread reads no further than this one lets it, since it waits for each report to be taken.
  while (state().tag !== 'reading') await new Promise(setImmediate);
  vi.advanceTimersByTime(limit * 1000 - 1);
  await new Promise(setImmediate);
  expect(isOver).toBe(false);
  vi.advanceTimersByTime(1);
  expect(await first).toBeUndefined();
  restore();
  expect(await compare(texts)).toBe(texts.map(() => 1).join());
  expect(state()).toEqual({ tag: 'ready' });
});

past('The idle time of the model for search', async ({ world, limit }) => {
  const { compare } = await withEmbedder(world);
  const threads = [];
  const note = (thread) => threads.push(thread);
  process.on('worker', note);
  world.defer(() => process.off('worker', note));
  holdTimers(world);
  const texts = ['weather'];
  await compare(texts);
  await vi.advanceTimersByTimeAsync(limit * 60_000 - 1);
  expect([await compare(texts), threads.length]).toEqual(['1', 1]);
  const ended = new Promise((resolve) => threads[0].once('exit', resolve));
  await vi.advanceTimersByTimeAsync(limit * 60_000);
  await ended;
  expect([await compare(texts), threads.length]).toEqual(['1', 2]);
});
