import { Failure, toProblem } from '#shared/failure.ts';
import { mapStrings } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import type { Mode, Outcome, Tool, Verdict } from '#shared/tool.ts';
import { isAuthProblem } from '../auth/authorized-fetch.ts';
import { decide } from '../permissions/policy.ts';
import type { Pool } from '../sources/pool.ts';
import type { Source } from '../sources/source.ts';
import { checkArguments, checkResult } from './validate.ts';

/** One for a 401 and one for more scope. A server that is never satisfied gets no third. */
const MAX_SIGN_INS = 2;

export interface CallRequest {
  readonly source: Source;
  readonly tool: string;
  readonly args: unknown;
}

/** Who makes a call, and how the user can be reached about it. */
export interface Caller {
  /** `typed`: the user wrote this very call, which is its approval, and they get the result as it is. */
  readonly mode: () => Mode | 'typed';
  readonly granted?: () => boolean;
  /** Absent when there is nobody to ask. */
  readonly approve?: () => Promise<Verdict>;
  /** Offers a sign-in, and resolves only if the user declines it. */
  readonly offerSignIn?: (problem: Problem, until: AbortSignal) => Promise<void>;
  readonly onRunning?: () => void;
  readonly signal: AbortSignal;
}

/**
 * The gate that every tool call passes. It resolves, validates, decides and asks; the function that it
 * then gives connects and calls. In two halves, calls can be approved in turn and still run together.
 * Neither half throws, except for the caller's signal: a refusal is an outcome like any other.
 */
export async function admit(
  pool: Pool,
  request: CallRequest,
  caller: Caller,
): Promise<() => Promise<Outcome>> {
  const failed = (error: unknown): Outcome => {
    caller.signal.throwIfAborted();
    return { kind: 'failed', problem: mapStrings(toProblem(error), pool.current(request.source).mask.hide) };
  };
  try {
    const tool = resolveTool(request);
    const args = checkArguments(tool, request.args);
    await obtainConsent(tool, caller);
    return () => execute(pool, request.source, tool, args, caller).catch(failed);
  } catch (error) {
    const outcome = failed(error);
    return () => Promise.resolve(outcome);
  }
}

function resolveTool({ source, tool: name }: CallRequest): Tool {
  const tools = source.listing?.tools ?? [];
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const detail =
    tools.length > 0 ? `Its tools are: ${tools.map((each) => each.name).join(', ')}.` : undefined;
  throw new Failure({
    code: 'unknown_tool',
    message: `${source.configured.name} has no tool "${name}".`,
    detail,
  });
}

async function obtainConsent(tool: Tool, caller: Caller): Promise<void> {
  const mode = caller.mode();
  if (mode === 'typed') return;
  const { action } = decide({ mode, tool, granted: caller.granted?.() ?? false });
  if (action === 'run') return;
  if (action === 'refuse') {
    const message = `"${tool.name}" was not run: it may change data, and Explore mode runs only read-only tools.`;
    throw new Failure({ code: 'refused_by_mode', message, detail: 'It can run in Ask or Execute mode.' });
  }
  if (!caller.approve) {
    const message = `"${tool.name}" was not run: it needs the user's approval, and there is nobody to ask.`;
    throw new Failure({ code: 'needs_approval', message, detail: 'It can run in Execute mode.' });
  }
  if ((await caller.approve()) === 'deny') {
    throw new Failure({ code: 'denied', message: 'The user denied this call, so it was not run.' });
  }
}

async function execute(
  pool: Pool,
  first: Source,
  tool: Tool,
  args: Record<string, unknown>,
  caller: Caller,
): Promise<Outcome> {
  // Entering a token can edit the definition. Any other edit ends what the user approved.
  for (let source = first, signIns = 0; ; source = pool.current(first), signIns++) {
    caller.onRunning?.();
    const started = performance.now();
    try {
      const raw = await source.call(tool, args, caller.signal);
      const result = caller.mode() === 'typed' ? raw : mapStrings(raw, source.mask.hide);
      return { kind: 'answered', result, ms: performance.now() - started, warning: checkResult(tool, raw) };
    } catch (error) {
      const problem = mapStrings(toProblem(error), source.mask.hide);
      const offerable = isAuthProblem(problem) && signIns < MAX_SIGN_INS && pool.canAuthorize(problem);
      if (!offerable || !(await signInFor(pool, source, problem, caller))) throw error;
    }
  }
}

/** Whether the source got new credentials, from wherever in the app, before the user declined. */
async function signInFor(
  pool: Pool,
  source: Source,
  problem: Problem,
  { offerSignIn, signal }: Caller,
): Promise<boolean> {
  if (!offerSignIn) return false;
  const done = new AbortController();
  const until = AbortSignal.any([signal, done.signal]);
  try {
    return await Promise.race([
      pool.whenCredentialsChange(source, until).then(() => true),
      offerSignIn(problem, until).then(() => false),
    ]);
  } finally {
    done.abort();
  }
}
