import type { SourceSummary } from '#shared/sources/source.ts';
import { request, useLoaded } from '../../base/api.ts';

/** A look at a list never starts a source. */
export function canList(
  { offers, status, keepsLists }: SourceSummary,
  what: keyof SourceSummary['offers'],
): boolean {
  return offers[what] && (status === 'connected' || keepsLists);
}

export function listKey({ slug, status, keepsLists, offers, revisions }: SourceSummary): string {
  return JSON.stringify([slug, keepsLists || status, offers, revisions.lists]);
}

export function useResources(source: SourceSummary) {
  const { slug } = source;
  return useLoaded(listKey(source), async () =>
    canList(source, 'resources') ? request('resources.list', { slug }) : null,
  );
}

export function usePrompts(source: SourceSummary) {
  const { slug } = source;
  return useLoaded(listKey(source), async () =>
    canList(source, 'prompts') ? request('prompts.list', { slug }) : null,
  );
}
