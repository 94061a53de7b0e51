import { ignore } from '#shared/abort.ts';
import { explain } from '#shared/failure.ts';
import type { MeaningStatus } from '#shared/search.ts';
import { count, fileSize } from '#shared/text.ts';
import type { Invocation } from '../invocation.ts';
import { note } from '../terminal.ts';

/** Says what a search is waiting for, once each, and afterwards why it went by words if it should not have. */
export async function withMeaningNotes<Found>(
  { request, subscribe }: Invocation,
  search: () => Promise<Found>,
): Promise<Found> {
  const said = new Set<string>();
  let isWaiting = true;
  const tell = ({ state, repository, hub, bytes }: MeaningStatus) => {
    if (!isWaiting || said.has(state.tag)) return;
    said.add(state.tag);
    if (state.tag === 'downloading')
      note(`Downloading the model for search by meaning: ${repository} (${fileSize(bytes)}) from ${hub}.`);
    if (state.tag === 'reading')
      note(`The model is reading ${count(state.total, 'description')}. It does that once.`);
  };
  subscribe('meaning', () => void request('meaning.status').then(tell, ignore));
  const found = await search().finally(() => (isWaiting = false));

  const state = await request('meaning.state');
  if (state?.tag === 'failed') note(`Warning: This search went by words alone. ${explain(state.problem)}`);
  if (state?.tag === 'reading')
    note(
      `Warning: This search went by words alone. The model has read ${state.done} of ${count(state.total, 'description')}, and goes on from there.`,
    );
  return found;
}
