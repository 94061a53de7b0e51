import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { unlessAborted } from '#shared/abort.ts';
import type { ChatEvent, Ending, Spent } from '#shared/chats/chat.ts';
import { totalOf } from '#shared/chats/spending.ts';
import {
  type CallPart,
  EMPTY_TRANSCRIPT,
  lastCalls,
  lastStep,
  reduceTranscript,
} from '#shared/chats/transcript.ts';
import { explain, Failure } from '#shared/failure.ts';
import { MAX_ATTACHMENT_MB } from '#shared/limits.ts';
import type { Attachment } from '#shared/protocol/resource.ts';
import type { Mode } from '#shared/protocol/tool.ts';
import { duration } from '#shared/text.ts';
import { fileFailure } from '../../platform/file-failure.ts';
import { noteGraphics } from '../graphics.ts';
import { isStdinFed } from '../input.ts';
import type { Invocation } from '../invocation.ts';
import { noteConfigWarnings, noteSourceProblems } from '../problems.ts';
import { note, print, printJson, write } from '../terminal.ts';

export interface AskOptions {
  readonly mode: Mode;
  readonly model?: string;
  readonly source?: string[];
  readonly attach?: string[];
  readonly continue?: boolean;
}

export async function ask(invocation: Invocation, text: string, options: AskOptions): Promise<number> {
  const { request, json, signal } = invocation;
  const { mode, model, source: sources, attach = [], continue: continues = false } = options;
  const workspace = await request('workspace.get');
  noteConfigWarnings(workspace);
  const withheld = workspace.project?.changes.flatMap(({ slug, guidance }) => (guidance ? slug : [])) ?? [];
  if (withheld.length > 0)
    note(`Warning: The model is not given ${withheld.join(', ')}. Read that, and then add --trust.`);
  if (!attach.includes('-') && isStdinFed())
    note('Piped input is not read. To send it along, add: --attach -');
  const attachments = [];
  for (const file of new Set(attach)) attachments.push(await attachmentOf(invocation, file));

  // A person watches the answer arrive. A pipe gets only the answer, without what the model said on the way.
  const live = !json && process.stdout.isTTY;
  noteGraphics(invocation);
  const following = follow(invocation, live);
  const { chatId } = await request('chats.ask', { text, attachments, mode, model, sources, continues });
  const { ending, answer, spent } = await unlessAborted(following, signal);
  noteSourceProblems(await request('workspace.get'));
  if (ending.tag === 'failed') throw new Failure(ending.problem);
  if (ending.tag === 'stopped')
    throw new Failure({ code: 'interrupted', message: 'The chat was stopped in the window.' });

  if (json) printJson({ chatId, text: answer, usage: totalOf(spent) });
  else if (!live) print(answer);
  return 0;
}

async function attachmentOf({ request, signal }: Invocation, file: string): Promise<Attachment> {
  const read = async () => {
    const pieces: Buffer[] = [];
    let size = 0;
    for await (const piece of (file === '-'
      ? process.stdin
      : createReadStream(file)) as AsyncIterable<Buffer>) {
      pieces.push(piece);
      // Enough for it to be refused.
      if ((size += piece.length) > MAX_ATTACHMENT_MB * 1e6) break;
    }
    return Buffer.concat(pieces).toString('base64');
  };
  const reading = read().catch((error: unknown) => {
    throw new Failure({ ...fileFailure('read', file, error).problem, code: 'invalid_attachment' });
  });
  const name = file === '-' ? 'stdin' : basename(file);
  return request('attachments.read', { name, base64: await unlessAborted(reading, signal) });
}

/** Tells the user what the run does, and resolves at its end. */
function follow({ subscribe }: Invocation, live: boolean) {
  const ended = Promise.withResolvers<{ ending: Ending; answer: string; spent: Spent[] }>();
  const spent: Spent[] = [];
  let transcript = EMPTY_TRANSCRIPT;
  let midLine = false;
  subscribe('chatEvents', ({ events }) => {
    for (const event of events) {
      transcript = reduceTranscript(transcript, event);
      if (event.type === 'delta') {
        if (live && event.kind === 'text') write(event.text);
        midLine ||= live && event.kind === 'text';
        continue;
      }
      if (midLine) print('');
      midLine = false;
      narrate(
        event,
        event.type === 'call_changed' ? lastCalls(transcript).find(({ id }) => id === event.id) : undefined,
      );
      if (event.type === 'counted') spent.push(event.spent);
      if (event.type !== 'run_ended') continue;

      const last = lastStep(transcript);
      const parts = last && !last.abandoned ? last.parts : [];
      const answer = parts.flatMap((part) => (part.kind === 'text' ? [part.text] : [])).join('');
      ended.resolve({ ending: event.ending, answer, spent });
    }
  });
  return ended.promise;
}

function narrate(event: ChatEvent, call: CallPart | undefined): void {
  if (event.type === 'notice') note(event.text);
  if (event.type === 'compacting') note('Summarising the earlier messages, to make room.');
  if (event.type === 'silent')
    note(`The model has sent nothing for ${duration(Date.now() - event.since)}. Still waiting.`);
  if (event.type === 'retrying')
    note(`${event.problem.message} Trying again in ${duration(Math.max(0, event.at - Date.now()))}.`);
  if (call?.state.tag !== 'ended') return;
  const { outcome } = call.state;
  const indent = call.parent === undefined ? '' : '  ';
  const label = [call.source?.name, call.tool].filter(Boolean).join(' · ');
  if (outcome.kind === 'failed')
    note(`${indent}✗ ${label}: ${explain(outcome.problem)} [${outcome.problem.code}]`);
  else note(`${indent}${outcome.result.isError ? '✗' : '✓'} ${label} (${duration(outcome.ms)})`);
}
