// The thread that runs the model. It holds the vectors of the lists that were searched last.
import { setImmediate as letOthersIn } from 'node:timers/promises';
import { parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import pLimit from 'p-limit';
import { replyOf } from '#shared/api/reply.ts';
import { type Encode, loadEncoder } from './encoder.ts';
import { Matrix } from './matrix.ts';
import type { FromThread, Setup, ToThread } from './protocol.ts';
import { vectorsOf } from './vectors.ts';

const LISTS_HELD = 6;
/** This many new texts are stored and reported together, so little is lost when a command ends early. */
const PORTION = 50;
/** So many take a second or two, which is not worth a word. A registry's candidates are fewer. */
const FEW = 150;

let encoder: Promise<Encode> | undefined;
/** The one that was used last is last. */
const lists = new Map<number, { texts: readonly string[]; vectors: Promise<Matrix> }>();
/** Lists take turns by portions, so a short one is not held up, and each finds what another has stored. */
const inTurn = pLimit(1);

async function read(setup: Setup, encode: Encode, texts: readonly string[]): Promise<Matrix> {
  const store = vectorsOf(setup);
  const known = store.get(new Set(texts));
  const fresh = [...new Set(texts)].filter((text) => !known.has(text));

  async function readPortion(wanted: readonly string[]): Promise<void> {
    store.get(wanted).forEach((vector, text) => known.set(text, vector));
    const portion = new Map<string, Float32Array>();
    for (const text of wanted.filter((each) => !known.has(each))) {
      portion.set(text, await encode(text));
      await letOthersIn();
    }
    store.put(portion);
    portion.forEach((vector, text) => known.set(text, vector));
  }

  const isLong = fresh.length > FEW;
  for (let done = 0; done < fresh.length; done += PORTION) {
    if (isLong) await core.onReading({ done, total: fresh.length });
    await inTurn(readPortion, fresh.slice(done, done + PORTION));
  }
  if (fresh.length > 0) store.trim([...texts, ...[...lists.values()].flatMap((list) => list.texts)]);
  if (isLong) await core.onReading(undefined);
  return new Matrix(texts.flatMap((text) => known.get(text) ?? []));
}

const compare: ToThread['compare'] = (setup, query, id, texts) =>
  replyOf(async () => {
    const encode = await (encoder ??= loadEncoder(setup));
    const list = lists.get(id) ?? (texts && { texts, vectors: read(setup, encode, texts) });
    if (!list) return undefined;
    lists.delete(id);
    lists.set(id, list);
    for (const old of [...lists.keys()].slice(0, -LISTS_HELD)) lists.delete(old);

    const vectors = await list.vectors;
    return vectors.times(await encode(query));
  });

const core = createBirpc<FromThread, ToThread>(
  { compare },
  {
    post: (message) => parentPort?.postMessage(message),
    on: (hear) => parentPort?.on('message', hear),
    timeout: -1,
  },
);
