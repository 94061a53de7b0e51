import type { Grant, Progress } from '#shared/chats/chat.ts';
import { EVERY_TOOL } from '#shared/chats/grants.ts';
import { Failure } from '#shared/failure.ts';
import { canonical, type JsonObject } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import { checkNesting } from '#shared/protocol/arguments.ts';
import type { Mode, Outcome, ToolResult, Verdict } from '#shared/protocol/tool.ts';
import type { AskReason, Warrant } from '#shared/sources/permissions.ts';
import { clip } from '#shared/text.ts';
import { throttle } from '../../platform/throttle.ts';
import { isAuthProblem } from '../auth/auth-required.ts';
import { exactRule, type Guard, type Reviewed } from '../permissions/guard.ts';
import { decide } from '../permissions/policy.ts';
import type { Occasion } from '../sources/connection/exchanges.ts';
import { taskIn, type TaskState } from '../sources/edge/tasks.ts';
import type { Roster } from '../sources/roster.ts';
import type { Source } from '../sources/source.ts';
import type { ActivityStore } from '../storage/activity-store.ts';
import { checkIsInChat, isMeantFor, unknownTool } from './catalog.ts';
import type { Checks } from './checks.ts';
import { watchSandbox } from './confined.ts';
import { nobodyToAsk, refusal, withdrawn } from './refusals.ts';
import { awaitTask, UNDER_WAY } from './tasks.ts';

/** One for a 401 and one for more scope. A server that is never satisfied gets no third. */
const MAX_SIGN_INS = 2;
const PROGRESS_MS = 200;

export interface Gate {
  readonly roster: Roster;
  readonly guard: Guard;
  readonly activity: ActivityStore;
  readonly checks: Checks;
}

export interface CallRequest {
  readonly source: Source;
  readonly tool: string;
  readonly args: unknown;
}

/** What the user has set for one chat or script. Each is read afresh, up to the moment of sending. */
export interface Terms {
  /** `typed`: the user wrote this very call, which is its approval. */
  readonly mode: () => Mode | 'typed';
  readonly excluded?: () => readonly string[];
  readonly grants?: {
    readonly has: (grant: Grant) => boolean;
    readonly add: (grant: Grant) => unknown;
  };
}

/** Who makes a call, and how the user can be reached about it. */
export interface Caller extends Terms, Omit<Occasion, 'background'> {
  /** A tool can be meant only for its server's app, or only for the model, which a script counts as. */
  readonly audience?: 'model' | 'app';
  /** Absent when there is nobody to ask. `diff` is what the call would do to a file. `until` withdraws the question. */
  readonly approve?: (
    question: { reason: AskReason; diff?: string[] },
    until?: AbortSignal,
  ) => Promise<Verdict>;
  /** Offers a sign-in, and resolves only if the user declines it. */
  readonly offerSignIn?: (problem: Problem, until: AbortSignal) => Promise<void>;
  /** Takes over a task that the call has started. It gives the result if that comes soon, and otherwise nothing. */
  readonly takeTask?: (task: TaskState) => Promise<ToolResult | undefined>;
  /** The call is sent once this has resolved. */
  readonly onRunning?: () => unknown;
}

interface Admitted extends Reviewed {
  readonly args: JsonObject;
  readonly warning?: string;
  readonly warrant: Warrant;
  readonly confirm: () => void;
}

/**
 * The gate that every tool call passes. It resolves, validates, decides and asks; the function that it
 * then gives connects, calls and records. In two halves, calls can be approved in turn and still run
 * together. Neither half throws, except for the caller's signal: a refusal is an outcome like any other.
 */
export async function admit(
  gate: Gate,
  request: CallRequest,
  caller: Caller,
): Promise<() => Promise<Outcome>> {
  const { source, tool } = request;
  const act = { source: source.configured, tool, chatId: caller.chatId };
  const failed = (error: unknown, finish?: (outcome: string) => void): Outcome => {
    const problem = gate.roster.current(source).mask.problem(error);
    finish?.(caller.signal.aborted ? 'interrupted' : problem.code);
    caller.signal.throwIfAborted();
    return { kind: 'failed', problem };
  };

  let admitted: Admitted;
  try {
    admitted = await obtainConsent(gate, request, caller);
  } catch (error) {
    const outcome = failed(error, (code) => gate.activity.note(act, code));
    return () => Promise.resolve(outcome);
  }
  return async () => {
    using _awake = source.keepAwake();
    let finish;
    const withDenials = watchSandbox(source, admitted.args, caller.verbatim);
    try {
      finish = await gate.activity.begin({ ...act, warrant: admitted.warrant });
      const outcome = await execute(gate, source, admitted, caller);
      finish(outcome.result.isError ? 'error' : 'ok', outcome.ms);
      return await withDenials(outcome);
    } catch (error) {
      return await withDenials(failed(error, finish));
    }
  };
}

async function obtainConsent(
  { guard, checks }: Gate,
  request: CallRequest,
  caller: Caller,
): Promise<Admitted> {
  const { source, tool } = request;
  const grant = { sourceId: source.configured.id, tool };
  // The user may take longer to answer than the server stays idle.
  using _awake = source.keepAwake();
  const ofAll = { ...grant, tool: EVERY_TOOL };
  // Someone who types a tool's name means the server's tools as they are now, not as they were cached.
  if (caller.mode() === 'typed') await source.connect(caller.signal).then(() => source.relisted);

  const tools = forTheMoment(() => guard.toolsOf(source));
  const judge = () => {
    checkIsInChat(source, caller.excluded?.());
    const reviewed = resolveTool(tools(), request, caller);
    const isGranted = [grant, ofAll].some((each) => caller.grants?.has(each));
    const decision = decide(reviewed.standing, caller.mode(), isGranted);
    if (decision.action === 'refuse') throw new Failure(refusal(decision.reason, request, guard));
    return { reviewed, decision };
  };
  const { reviewed, decision: first } = judge();
  checkNesting(request.args);
  const checked = { ...reviewed, ...(await checks.checkArguments(reviewed.tool, request.args)) };
  // A call that may run is judged again as it is sent.
  const decision = first.action === 'run' ? first : judge().decision;
  if (decision.action === 'run') {
    const confirm = () => {
      if (judge().decision.action !== 'run') throw new Failure(withdrawn(request));
    };
    return { ...checked, warrant: decision.reason, confirm };
  }

  if (!caller.approve) throw new Failure(nobodyToAsk(decision.reason, request));
  const verdict = await askUntilCurrent(caller.approve, decision.reason, source.whileOpen, () =>
    source.preview(tool, checked.args, caller.signal),
  );
  if (verdict === 'deny')
    throw new Failure({ code: 'denied', message: 'The user denied this call, so it was not run.' });
  // The user may have blocked the tool, left its source out or turned to Explore, while the question was open.
  judge();
  if (verdict === 'chat' || verdict === 'chat_all')
    await caller.grants?.add(verdict === 'chat' ? grant : ofAll);
  if (verdict === 'always' || verdict === 'always_all')
    await guard.addRule(
      source.configured,
      'alwaysAllow',
      verdict === 'always' ? exactRule('alwaysAllow', tool) : '*',
    );
  return { ...checked, warrant: 'approved', confirm: judge };
}

/** Reads again only once the thread has been free to hear of a change. Most calls are judged and sent before that. */
function forTheMoment<Value>(read: () => Value): () => Value {
  let known: Value | undefined;
  return () => {
    if (known === undefined) process.nextTick(() => (known = undefined));
    return (known ??= read());
  };
}

/** If a file changes while its diff is on show, the call would do something else, so the user is asked again. */
async function askUntilCurrent(
  approve: NonNullable<Caller['approve']>,
  reason: AskReason,
  until: AbortSignal,
  preview: () => Promise<string[] | undefined>,
): Promise<Verdict> {
  const effectOf = (diff: string[] = []) => diff.filter((line) => /^[+-]/.test(line)).join('\n');
  for (let diff = await preview(); ;) {
    const shown = effectOf(diff);
    const verdict = await approve({ reason, diff }, until);
    if (verdict === 'deny') return verdict;
    diff = await preview();
    if (effectOf(diff) === shown) return verdict;
  }
}

function resolveTool(
  all: readonly Reviewed[],
  { source, tool: name }: CallRequest,
  { mode, audience = 'model' }: Caller,
): Reviewed {
  const tools = mode() === 'typed' ? all : all.filter(({ tool }) => isMeantFor(tool, audience));
  const found = tools.find(({ tool }) => tool.name === name);
  if (found) return found;
  throw unknownTool(source, name, tools);
}

async function execute({ roster, checks }: Gate, first: Source, call: Admitted, caller: Caller) {
  for (let source = first, signIns = 0; ; source = successorOf(roster, first), signIns++) {
    await caller.onRunning?.();
    const started = performance.now();
    try {
      const result = await withProgress(caller, async (occasion) => {
        const answer = await source.call(call, occasion);
        const task = taskIn(answer);
        if (!task) return answer;
        return caller.takeTask
          ? ((await caller.takeTask(task)) ?? UNDER_WAY)
          : awaitTask(roster, source, task, occasion);
      });
      const ms = performance.now() - started;
      if (result === UNDER_WAY) return { kind: 'answered', result, ms, isUnderWay: true } as const;
      const misfit =
        call.tool.outputSchema && (await checks.checkResult(call.tool, { ...result, content: [] }));
      const warning = [call.warning, misfit].filter(Boolean).join(' ') || undefined;
      return { kind: 'answered', result, ms, warning } as const;
    } catch (error) {
      const problem = source.mask.problem(error);
      const offerable = isAuthProblem(problem) && signIns < MAX_SIGN_INS && roster.canAuthorize(problem);
      if (!offerable || !(await signInFor(roster, source, problem, caller))) throw error;
    }
  }
}

/** The caller hears the latest report a few times a second, and nothing after the end. Another client hears each. */
async function withProgress<Result>(
  { signal, chatId, verbatim, relay, onProgress }: Caller,
  send: (occasion: Occasion) => Promise<Result>,
) {
  let latest: Progress | undefined;
  const pass = throttle(PROGRESS_MS, () => {
    if (latest) onProgress?.({ ...latest, message: latest.message && clip(latest.message, 200) });
  });
  const heard = (progress: Progress) => {
    latest = progress;
    pass();
  };
  try {
    return await send({ signal, chatId, verbatim, relay, onProgress: relay ? onProgress : heard });
  } finally {
    latest = undefined;
  }
}

/** Entering a credential can edit the definition. After any other edit, the approved source is closed for good. */
function successorOf(roster: Roster, approved: Source): Source {
  const place = ({ configured }: Source) =>
    canonical({ ...configured.definition, headers: undefined, query: undefined, oauth: undefined });
  const current = roster.current(approved);
  return place(current) === place(approved) ? current : approved;
}

/** Whether the source got new credentials, from wherever in the app, before the user declined. */
export async function signInFor(
  roster: Roster,
  source: Source,
  problem: Problem,
  { offerSignIn, signal }: Caller,
): Promise<boolean> {
  if (!offerSignIn) return false;
  const done = new AbortController();
  const until = AbortSignal.any([signal, done.signal]);
  try {
    return await Promise.race([
      roster.whenCredentialsChange(source, until).then(() => true),
      offerSignIn(problem, until).then(() => false),
    ]);
  } finally {
    done.abort();
  }
}
