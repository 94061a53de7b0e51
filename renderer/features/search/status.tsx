import type { MeaningStatus } from '#shared/search.ts';
import { count, fileSize } from '#shared/text.ts';
import { act, useFollowed } from '../../base/api.ts';
import { ProgressBar } from '../../ui/progress-bar.tsx';

export const useMeaning = () => useFollowed('meaning.status', 'meaning');

export const switchMeaning = (isOn: boolean) => act('meaning.switch', { isOn });

/** What is under way, if anything. */
export function workOf({ state, bytes }: MeaningStatus): { text: string; share: number } | undefined {
  if (state.tag === 'downloading')
    return {
      text: `Downloading: ${fileSize(state.received)} of ${fileSize(bytes)}.`,
      share: state.received / bytes,
    };
  if (state.tag !== 'reading') return undefined;
  const text = `Reading what your tools do: ${state.done.toLocaleString('en')} of ${count(state.total, 'description')}.`;
  return { text, share: state.done / state.total };
}

export function Work({ share }: { share: number }) {
  return <ProgressBar label="Setting up search by meaning" share={share} />;
}
