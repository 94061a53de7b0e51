import { randomUUID } from 'node:crypto';
import type { Call } from '#shared/chat.ts';
import { contentText, valueText } from '#shared/content.ts';
import { explain } from '#shared/failure.ts';
import type { Outcome, ToolResult } from '#shared/tool.ts';
import { abridge } from '../../context/history/large-result.ts';
import type { Author } from '../../sandbox/author.ts';
import type { ScriptOutcome } from '../../sandbox/script.ts';
import { isUnlisted } from '../../sources/first-listing.ts';
import { callerFor } from '../caller.ts';
import { EXEC } from './definitions.ts';
import { wholeResult } from './read-result.ts';
import { ownTool, type Scene } from './tool.ts';

/** A script may go through gigabytes. The chat keeps only the start of each result, for the user to check. */
const KEPT_OF_INNER = { head: 2000, tail: 0 };

export const exec = ownTool(EXEC, async ({ code }, scene, call) =>
  report(await scene.reach.runScript(code, authorFor(scene, call))),
);

function authorFor(scene: Scene, script: Call): Author {
  const { gate, excluded } = scene.reach;
  const { emit, signal } = scene.journal;
  return {
    signal,
    excluded,
    awaited: gate.pool.all.filter(isUnlisted),
    result: (handle) => wholeResult(scene, handle),
    begin({ source, tool, args }, until) {
      const { id, slug, name } = source?.configured ?? {};
      const call: Call = {
        id: randomUUID(),
        parent: script.id,
        request: { id: '', name: tool, input: null },
        source: id && slug && name ? { id, slug, name } : undefined,
        tool,
        args,
      };
      emit({ type: 'call_made', call });
      return {
        caller: callerFor(scene, call, until),
        end: (outcome) =>
          emit({ type: 'call_changed', id: call.id, state: { tag: 'ended', outcome: glimpse(outcome) } }),
      };
    },
  };
}

function glimpse(whole: Outcome): Outcome {
  if (whole.kind === 'failed') return whole;
  const content = whole.result.content.map((piece) => ({ type: 'text', text: contentText(piece) }) as const);
  return abridge({ ...whole, result: { ...whole.result, content } }, KEPT_OF_INNER);
}

function report(outcome: ScriptOutcome): ToolResult {
  const logs = outcome.logs.length > 0 && `Logs:\n${outcome.logs.join('\n')}`;
  const write = (...parts: (string | false | undefined)[]) => [
    { type: 'text', text: parts.filter(Boolean).join('\n\n') } as const,
  ];
  if ('problem' in outcome)
    return { content: write(`${explain(outcome.problem)} [${outcome.problem.code}]`, logs), isError: true };

  const { value, warning } = outcome;
  if (value === null)
    return { content: write(logs || 'The script returned nothing. End it with return.', warning) };
  return {
    content: write(valueText(value), logs, warning),
    structuredContent: typeof value === 'object' ? value : undefined,
  };
}
