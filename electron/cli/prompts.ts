import { explain, toProblem } from '#shared/failure.ts';
import type { Problem } from '#shared/problem.ts';
import { showInvisible } from '#shared/text.ts';
import type { Verdict } from '#shared/tool.ts';
import type { CallPart } from '#shared/transcript.ts';
import type { Host } from '../core/host.ts';
import { unlessAborted } from '../core/system/abort.ts';
import { askKey, note } from './terminal.ts';

export async function askApproval({ source, tool, args }: CallPart, signal: AbortSignal): Promise<Verdict> {
  note(showInvisible(`\nAllow ${source?.name ?? ''} to run ${tool}?\n${JSON.stringify(args, null, 2)}`));
  const answer = await askKey('[y] once  [c] in this chat  [N] deny: ', signal);
  return answer === 'y' ? 'once' : answer === 'c' ? 'chat' : 'deny';
}

/** Offers to sign in, and says whether the user did. */
export async function offerSignIn(
  host: Host,
  slug: string,
  problem: Problem,
  signal: AbortSignal,
): Promise<boolean> {
  if (problem.remedy !== 'sign_in') return false;
  const source = host.sources.find(slug);
  if ((await askKey(`${source.configured.name}: ${problem.message} Sign in now? [y/N] `, signal)) !== 'y')
    return false;
  try {
    await unlessAborted(host.sources.signIn(source), signal);
    return true;
  } catch (error) {
    if (!signal.aborted) note(explain(toProblem(error)));
    return false;
  }
}
