import { expect, vi } from 'vitest';
import { blankPdf, blobOf, endlessPdf, textPdf, wordBomb, wordFile } from '#fixtures/documents.ts';
import { openHost, portsOf } from '#fixtures/host.ts';
import { startModel } from '#fixtures/model.ts';
import { searchedTexts } from '../../electron/core/builtin/folder/contents.ts';
import { openFence } from '../../electron/core/builtin/folder/fence.ts';
import { attachUpload } from '../../electron/core/chats/attachments.ts';
import { withDocumentsRead } from '../../electron/core/documents/content.ts';
import { createReader } from '../../electron/core/documents/reader.ts';
import { afterWaiting, holdTimers } from './harness/clock.ts';
import { DONE } from './harness/hosts.ts';
import { past } from './harness/past.ts';

const { signal } = new AbortController();

/** On a busy computer the limit on time would come before any other, so the timers are held. */
function open(world) {
  const { read, close } = createReader(portsOf(world).documents, world.env);
  world.defer(close);
  holdTimers(world);
  const attach = (bytes) => attachUpload('a', bytes, read, signal);
  const expectStillReads = async () =>
    expect((await attach(textPdf('Fine'))).content[0].text).toContain('Fine');
  return { read, attach, expectStillReads };
}

past('A document in a result', async ({ world, limit, stated }) => {
  const outcome = { kind: 'answered', result: { content: [blobOf('a.pdf', blankPdf(1, limit * 1e6))] } };
  const { result } = await withDocumentsRead(outcome, open(world).read, signal);
  expect(result.content[1].text).toContain(`cannot be read: it is over ${stated}`);
});

past('The time to read a document', async ({ world, limit, stated }) => {
  const { read, expectStillReads } = open(world);
  const reading = () => read(endlessPdf(), signal);
  const { why } = await afterWaiting(world, limit * 1000, reading, () => vi.getTimerCount() > 0);
  expect(why).toContain(`takes over ${stated}`);
  holdTimers(world);
  await expectStillReads();
});

past(
  'The memory to read a document',

  async ({ world, limit, stated }) => {
    const { attach, expectStillReads } = open(world);
    await expect(attach(wordBomb(limit * 2))).rejects.toThrow(`takes over ${stated} of memory`);
    await expectStillReads();
  },
);

past("A document's text", async ({ world, limit, stated }) => {
  const [{ text }] = (await open(world).attach(wordFile(`${'x'.repeat(limit)}y`))).content;
  expect(text.slice(limit - 1)).toBe(`x\n[Only the first ${stated} of the document were read.]`);
});

past('Pages of a scanned PDF', async ({ world, limit }) => {
  const { attach } = open(world);
  await attach(blankPdf(limit));
  await expect(attach(blankPdf(limit + 1))).rejects.toThrow(`it has no text, and it has over ${limit} pages`);
});

past('A scanned PDF', async ({ world, limit, stated }) => {
  await expect(open(world).attach(blankPdf(1, limit * 1e6))).rejects.toThrow(
    `it has no text, and it is over ${stated}`,
  );
});

past('Scanned pages in one request', async ({ world, limit }) => {
  const model = await startModel(world, { provider: 'anthropic' });
  world.settings({ model: { ...model.settings, contextTokens: 1_000_000 } });
  model.otherwise = DONE;
  const host = openHost(world);
  const scans = [blankPdf(limit), blankPdf(1)];
  let chatId;
  for (const scan of scans) {
    const chat = await host.say('Go', {
      chatId,
      attachments: [await attachUpload('a', scan, host.readDocument, signal)],
    });
    expect(await chat.done).toEqual({ tag: 'done' });
    ({ chatId } = chat);
  }
  expect(model.requests.map(({ pdfs }) => pdfs)).toEqual(scans.map((scan) => [scan.toString('base64')]));
  expect(model.requests[1].text).toContain('only the newest are sent');
});

past('A document whose text is searched', async ({ world, limit, stated }) => {
  world.write('notes/within.pdf', textPdf('needle', ' '.repeat(3e6)));
  world.write('notes/over.pdf', blankPdf(1, limit * 1e6));
  world.sources({ notes: { folder: '~/notes' } });
  holdTimers(world);
  expect(await openHost(world).use('notes', 'search_files', { query: 'needle' })).toMatch(
    new RegExp(`^within.pdf:2: .*\\n.*over ${stated}.*: over.pdf`),
  );
});

past('The time in which a search starts on documents', async ({ world, limit, stated }) => {
  const [first, second] = ['One', 'Two'].map((word) => world.write(`notes/${word}.pdf`, textPdf(word)));
  const fence = await openFence(`${world.userHome}/notes`, world.home);
  const texts = searchedTexts(fence, open(world).read, signal);
  expect((await texts.of(first)).text).toContain('One');
  await vi.advanceTimersByTimeAsync(limit * 1000);
  expect((await texts.of(second)).text).toBe('');
  expect(texts.notes()).toEqual([expect.stringMatching(`After ${stated} .*: Two.pdf`)]);
});
