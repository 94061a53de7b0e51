import type { MeaningStatus } from '#shared/search.ts';
import { fileSize } from '#shared/text.ts';
import { act, report, request } from '../../base/api.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox, Note } from '../../ui/forms/field.tsx';
import { Offer, Offers } from '../settings/offer.tsx';
import { shortPath } from '../workspace/store.ts';
import { switchMeaning, useMeaning, Work, workOf } from './status.tsx';

export function SearchSection() {
  const status = useMeaning();
  if (!status) return null;
  const { isOn = false, state, folder, repository } = status;
  const work = isOn ? workOf(status) : undefined;
  const problem = isOn && state.tag === 'failed' ? state.problem : undefined;
  const isDownloaded = folder === undefined && state.tag === 'ready';
  const hasFiles = isDownloaded || (state.tag === 'absent' && state.received > 0);

  const chooseFolder = async () => {
    const chosen = await request('dialog.choose', {
      kind: 'folder',
      title: `Choose the folder of ${repository}`,
    });
    if (chosen) await request('meaning.switch', { isOn: true, folder: chosen });
  };
  const actions = (
    <>
      {hasFiles && (
        <Button look="quiet" onClick={() => act('meaning.remove')}>
          Remove
        </Button>
      )}
      {folder !== undefined && (
        <Button look="quiet" onClick={() => act('meaning.switch', { isOn, folder: null })}>
          Download instead
        </Button>
      )}
      {!isDownloaded && !work && (
        <Button look="quiet" onClick={() => void chooseFolder().catch(report)}>
          Use a folder…
        </Button>
      )}
      {problem && <Button onClick={() => switchMeaning(true)}>Try again</Button>}
    </>
  );
  return (
    <>
      <div className="flex flex-col gap-1.5">
        <Checkbox label="Search by meaning" checked={isOn} onChange={switchMeaning} />
        <Note hint="Finds tools, skills and servers even when the words differ. A small model does that on this computer." />
      </div>
      <Offers label="The model for search">
        <Offer
          title={repository}
          detail={work?.text ?? whereFrom(status)}
          problem={problem}
          actions={actions}
        >
          {work && <Work share={work.share} />}
        </Offer>
      </Offers>
    </>
  );
}

function whereFrom({ state, folder, bytes, hub }: MeaningStatus): string {
  if (folder !== undefined) return `From ${shortPath(folder)}.`;
  return state.tag === 'ready'
    ? `${fileSize(bytes)}, on this computer.`
    : `A download of ${fileSize(bytes)} from ${hub}.`;
}
