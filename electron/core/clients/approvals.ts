// A client's call that needs the user's approval. Nothing runs that nobody is waiting for.
import { randomUUID } from 'node:crypto';
import { ignore, unlessAborted } from '#shared/abort.ts';
import { Failure } from '#shared/failure.ts';
import { canonical } from '#shared/json.ts';
import type { Question } from '#shared/protocol/question.ts';
import type { Verdict } from '#shared/protocol/tool.ts';
import { ASK_REASON_WORDS } from '#shared/sources/status.ts';
import { duration, showInvisible } from '#shared/text.ts';
import type { AskUser } from '../inbox/inbox.ts';
import { exactRule, type Guard } from '../permissions/guard.ts';
import type { Relay } from '../sources/connection/exchanges.ts';
import type { Source } from '../sources/source.ts';
import type { Caller } from '../tools/gate.ts';

/** Some clients give up on a call after a minute. */
export const PATIENCE_MS = 45_000;
/** How long an approval that came too late waits for its call to be made again. */
const PASS_MS = 600_000;
const MAX_LEFT = 20;

/** It has a field because some clients accept a form without any by themselves. */
const ALLOW_FORM = {
  type: 'object',
  properties: { allow: { type: 'boolean', title: 'Allow this call', default: true } },
};

type Approval = Extract<Question, { kind: 'approval' }>;

/** One call of a client's request. `deadline` is when that request stops waiting for the window. */
export interface Asking extends Pick<Approval, 'by' | 'tool' | 'args'> {
  readonly source: Source;
  readonly relay: Relay;
  readonly deadline: number;
  readonly signal: AbortSignal;
}

/** An approval in the inbox. */
interface Posted {
  readonly key: string;
  readonly verdict: Promise<Verdict>;
  readonly withdrawal: AbortController;
}

interface Options {
  readonly client: string;
  readonly guard: Guard;
  /** Absent while no app is running. */
  readonly askUser: AskUser | undefined;
  /** Aborts when this core gives way to another. */
  readonly leaving: AbortSignal;
}

export function createApprovals({ client, guard, askUser, leaving }: Options) {
  /** Those whose calls have returned, oldest first. */
  const left = new Set<Posted>();
  /** When each late approval runs out. */
  const passes = new Map<string, number>();

  function post(ask: AskUser, key: string, { configured, whileOpen }: Source, question: Approval): Posted {
    const { id, slug, name } = configured;
    const withdrawal = new AbortController();
    const until = AbortSignal.any([withdrawal.signal, whileOpen]);
    const verdict = ask({ source: { id, slug, name }, question }, until).then((answer) => answer.verdict);
    const posted = { key, verdict, withdrawal };
    verdict
      .catch(() => 'deny')
      .then(async (given) => {
        if (!left.delete(posted) || given === 'deny') return;
        if (given !== 'always' || question.reason !== 'may_change_data')
          passes.set(key, performance.now() + PASS_MS);
        else await guard.addRule(configured, 'alwaysAllow', exactRule('alwaysAllow', question.tool));
      })
      .catch(ignore);
    return posted;
  }

  function leave(posted: Posted): void {
    left.add(posted);
    for (const oldest of [...left].slice(0, -MAX_LEFT)) oldest.withdrawal.abort();
  }

  async function inWindow(ask: AskUser, { source, deadline, signal }: Asking, question: Approval) {
    const { tool, args, diff } = question;
    const definition = source.listing?.tools.find(({ name }) => name === tool);
    const key = canonical([source.configured.id, source.terms.fingerprint, definition, args, diff]);
    const passEnds = passes.get(key) ?? 0;
    passes.delete(key);
    if (performance.now() < passEnds) return 'once';

    const earlier = [...left].find((each) => each.key === key);
    if (earlier) left.delete(earlier);
    const posted = earlier ?? post(ask, key, source, question);
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(stillWaiting(tool)), deadline - performance.now());
    try {
      return await unlessAborted(posted.verdict, AbortSignal.any([signal, late.signal]));
    } catch (error) {
      if (late.signal.aborted) leave(posted);
      else posted.withdrawal.abort();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async function inClient({ source, relay, signal }: Asking, question: Approval): Promise<Verdict> {
    const unasked = () => nobodyToAsk(client, source, question, guard.rulesFile(source.configured));
    if (!relay.takes.has('form')) throw unasked();
    const { tool, args, reason, diff = [] } = question;
    const lines = [
      `Allow ${source.configured.name} to run ${tool}? (${ASK_REASON_WORDS[reason]})`,
      JSON.stringify(args, null, 2),
      ...diff,
    ];
    const params = { message: showInvisible(lines.join('\n')), requestedSchema: ALLOW_FORM };
    const until = AbortSignal.any([signal, source.whileOpen, leaving]);
    const response = await relay
      .ask({ method: 'elicitation/create', params, key: `approval-${randomUUID()}` }, until)
      .catch((error: unknown) => {
        throw leaving.aborted ? movedToWindow(tool) : error;
      });
    if (!response) throw unasked();
    const { allow = true } = (response.content ?? {}) as { allow?: unknown };
    return response.action === 'accept' && allow === true ? 'once' : 'deny';
  }

  return (asking: Asking): NonNullable<Caller['approve']> =>
    (why) => {
      const { by, tool, args } = asking;
      const question = { kind: 'approval', by, tool, args, ...why } as const;
      return askUser ? inWindow(askUser, asking, question) : inClient(asking, question);
    };
}

function needsApproval(message: string, detail: string): Failure {
  return new Failure({ code: 'needs_approval', message, detail });
}

function stillWaiting(tool: string): Failure {
  return needsApproval(
    `"${tool}" was not run: it is still waiting for the user's approval, in Tributary's inbox.`,
    `Tell the user. Within ${duration(PASS_MS)} of their allowing it, make the same call again, with the same arguments.`,
  );
}

function movedToWindow(tool: string): Failure {
  return needsApproval(
    `"${tool}" was not run: the Tributary app has started, and approvals are now given in its window.`,
    'Call it again.',
  );
}

function nobodyToAsk(
  client: string,
  { configured }: Source,
  { tool, reason }: Approval,
  rulesFile: string,
): Failure {
  const [rule, name] = [exactRule('alwaysAllow', tool), client].map((text) => JSON.stringify(text));
  const ways: Partial<Record<Approval['reason'], string>> = {
    may_change_data: `Or they can add ${rule} to "alwaysAllow" in ${rulesFile}, or set "clients": { ${name}: { "mode": "execute" } } in Tributary's settings.json.`,
    changed: `Or, since its definition has changed, they can run: tributary accept ${configured.slug}`,
  };
  return needsApproval(
    `"${tool}" was not run: it needs the user's approval, and this client cannot ask for that.`,
    ['The user can open the Tributary app, which will ask them when it is called again.', ways[reason]]
      .filter(Boolean)
      .join(' '),
  );
}
