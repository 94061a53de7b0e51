// What sources have right now, for a caller who wants it all in one answer.
import type { Surveyed } from '#shared/api/commands.ts';
import { isReady } from '#shared/sources/status.ts';
import type { Source } from '../sources/source.ts';
import { catalogOf } from '../tools/catalog.ts';
import type { Gate } from '../tools/gate.ts';
import { toolsOf } from './views.ts';

const OUTPUT_LINES = 5;

/** A server that has been running for a while gives the same answer as one that is started for this. */
export async function connectAfresh(source: Source, signal: AbortSignal): Promise<void> {
  // A program that asks after its sources now and then does not keep them from sleeping.
  using _awake = source.keepAwake(false);
  await source.server.verify();
  await source.connect(signal);
  await source.relisted;
}

/** One that is asleep answers from its cache, unless it is to `wake`. */
export async function survey(
  { roster, guard }: Gate,
  { slugs, wake }: { slugs: readonly string[]; wake?: boolean },
  signal: AbortSignal,
): Promise<Surveyed[]> {
  const sources = slugs.length > 0 ? [...new Set(slugs.map((slug) => roster.find(slug)))] : roster.all;
  const asked = sources.filter(({ status }) => wake === true || status !== 'asleep');
  await Promise.allSettled(asked.map((source) => connectAfresh(source, signal)));
  const catalog = catalogOf(roster.all, guard);

  return sources.map((source) => {
    const { status, kind, configured, server } = source;
    const problem = status === 'disabled' ? undefined : source.problem;
    const tools = isReady(status) ? toolsOf(source, catalog) : [];
    const unreadable = guard.rulesOf(configured).problem;
    return {
      slug: configured.slug,
      kind,
      status,
      problem,
      tools: tools.filter(({ treatment }) => unreadable ?? treatment !== 'blocked'),
      changed: tools.filter(({ pin }) => pin !== 'same').map(({ name }) => name),
      unreadable,
      output: problem ? source.output.lines.slice(-OUTPUT_LINES).map(({ text }) => text) : [],
      warnings: isReady(status) ? server.warnings : server.notes.unset.map(({ message }) => message),
    };
  });
}
