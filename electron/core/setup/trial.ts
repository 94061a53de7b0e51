import { kindOf } from '#shared/definition.ts';
import { causesOf, problemIn } from '#shared/failure.ts';
import type { Problem } from '#shared/problem.ts';
import type { Trial } from '#shared/source.ts';
import { AuthRequired } from '../auth/auth-required.ts';
import { checkRegistrationOffered, configuredClient } from '../auth/client.ts';
import { discoverProvider } from '../auth/discovery.ts';
import { providerFetch } from '../auth/provider-error.ts';
import type { Answerer } from '../sources/client.ts';
import type { SourceContext, Subject } from '../sources/context.ts';
import type { LaunchNotes } from '../sources/launch.ts';
import { openConnection, prepareLaunch } from '../sources/open.ts';
import { OutputLog } from '../sources/output-log.ts';
import { Traffic } from '../sources/traffic.ts';
import { ignore } from '../system/abort.ts';
import { Mask } from '../system/mask.ts';
import type { Prepared } from './submission.ts';

const DECLINES: Answerer = {
  elicit: () => Promise.resolve({ action: 'decline' }),
  sample: () => Promise.reject(new Error('This is only a test of the connection.')),
  finished: () => Promise.resolve(false),
};

/** Connects once to a source that is still a form, and stores nothing. */
export async function tryOut(
  context: SourceContext,
  prepared: Prepared,
  signal: AbortSignal,
): Promise<Trial> {
  const mask = new Mask();
  const given = kindOf(prepared.definition);
  // Many people do not know which HTTP transport their server speaks, so the trial finds out.
  const subject: Subject = {
    ...prepared,
    mask,
    definition: {
      ...prepared.definition,
      transport: given === 'http' ? undefined : prepared.definition.transport,
    },
  };
  const output = new OutputLog(mask, ignore);
  const notes: LaunchNotes = { unset: [], environment: [] };
  const report = ({ warnings, ...outcome }: Omit<Trial, 'output'>): Trial => ({
    ...outcome,
    warnings: [...notes.unset.map(({ message }) => message), ...warnings].map(mask.hideInData),
    output: output.lines,
  });

  try {
    const events = {
      onLost: ignore,
      onToolsChanged: ignore,
      onListsChanged: ignore,
      onResourceChanged: ignore,
    };
    const options = {
      ...events,
      output,
      traffic: new Traffic(mask),
      answerer: DECLINES,
      notes,
      era: undefined,
      signal,
    };
    const { connection, listing } = await openConnection(context, subject, options);
    const tools = listing.tools.map(({ name, description = '' }) => ({
      name,
      description: mask.hideInData(description),
    }));
    const trial = report({ kind: connection.kind, tools, warnings: listing.warnings });
    await connection.close();
    return trial;
  } catch (error) {
    signal.throwIfAborted();
    const problem = (await clientProblem(context, subject, error, signal)) ?? mask.problem(error);
    return report({ kind: given, tools: [], problem, warnings: [] });
  }
}

/** If signing in will need a client id, or the server seems to want a token instead, the form can ask now. */
async function clientProblem(
  context: SourceContext,
  subject: Subject,
  error: unknown,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  const refusal = causesOf(error).find((cause) => cause instanceof AuthRequired);
  if (refusal?.problem.remedy !== 'sign_in') return undefined;
  try {
    const launch = await prepareLaunch(context, subject, { unset: [], environment: [] });
    if (launch.kind !== 'remote') return undefined;
    const provider = await discoverProvider(
      launch.url,
      refusal.challenge.resourceMetadataUrl,
      providerFetch(context.network.fetch, signal),
    );
    if (!provider.metadata && !subject.definition.oauth)
      return {
        code: 'needs_auth',
        message: 'This server wants a credential, and publishes no sign-in.',
        detail: 'Give it a bearer token, or a key in a header.',
        remedy: 'enter_token',
      };
    if (!configuredClient(provider, launch.oauth, undefined))
      checkRegistrationOffered(provider, launch.oauth);
    return undefined;
  } catch (found) {
    const problem = problemIn(found);
    return problem?.remedy === 'enter_client_id' ? problem : undefined;
  }
}
