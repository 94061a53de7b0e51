import { useState } from 'react';
import type { BuiltInModel, BuiltInModels } from '#shared/models/built-in-models.ts';
import { fileSize } from '#shared/text.ts';
import { act, request, useFollowed, useTask } from '../../base/api.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Confirm, Dialog } from '../../ui/overlays/dialog.tsx';
import { useWorkspace } from '../workspace/store.ts';
import { Offer, Progress } from './offer.tsx';

export const useBuiltInModels = () => useFollowed('model.builtIn', 'models');

interface Props {
  readonly model: BuiltInModel;
  readonly among: BuiltInModels;
}

/** One of the catalog's models, from the question whether to download it to its removal. */
export function DownloadOffer({ model, among }: Props) {
  const { id, name, state } = model;
  const inUse = useWorkspace((now) => now.model?.provider === 'local' && now.model.id === id);
  const [asking, setAsking] = useState<'download' | 'remove'>();
  const task = useTask();
  const close = () => setAsking(undefined);
  const use = () => request('model.save', { provider: 'local', baseUrl: '', key: '', id });

  const isPartial = state.tag === 'absent' && state.received > 0;
  const isBusy = state.tag === 'downloading' || state.tag === 'verifying';
  const actions = (
    <>
      {(isPartial || state.tag === 'ready') && (
        <Button look="quiet" onClick={() => setAsking('remove')}>
          Remove…
        </Button>
      )}
      {isPartial && <Button onClick={() => act('model.download', { id })}>Resume</Button>}
      {state.tag === 'absent' && !isPartial && (
        <Button onClick={() => setAsking('download')}>Download…</Button>
      )}
      {isBusy && <Button onClick={() => act('model.cancelDownload', { id })}>Cancel</Button>}
      {state.tag === 'ready' && !inUse && (
        <Button busy={task.busy} onClick={() => task.run(use)}>
          Use
        </Button>
      )}
    </>
  );
  const suggestion = model.recommended && model.fits ? 'Suits this computer' : undefined;
  return (
    <Offer
      title={name}
      badge={inUse && state.tag === 'ready' ? 'In use' : suggestion}
      detail={detailOf(model)}
      problem={state.tag === 'absent' ? state.problem : task.problem}
      actions={actions}
    >
      {isBusy && <Progress name={name} state={state} />}
      {asking === 'download' && <DownloadDialog model={model} among={among} onClose={close} />}
      {asking === 'remove' && (
        <Confirm
          title={`Remove ${name}?`}
          description="Its file is deleted from this computer. Your chats stay."
          verb="Remove"
          onConfirm={() => act('model.remove', { id })}
          onClose={close}
        />
      )}
    </Offer>
  );
}

function detailOf({ summary, bytes, memoryGb, fits, state }: BuiltInModel): string {
  if (state.tag === 'verifying') return 'Checking the download…';
  if (state.tag === 'downloading')
    return `Downloading: ${fileSize(state.received)} of ${fileSize(state.total)}.`;
  if (state.tag === 'absent' && state.received > 0)
    return `Stopped at ${fileSize(state.received)} of ${fileSize(bytes)}.`;
  return `${fileSize(bytes)}. ${fits ? summary : `For computers with ${memoryGb} GB of memory.`}`;
}

function DownloadDialog({
  model,
  among: { hub, graphics },
  onClose,
}: Props & { readonly onClose: () => void }) {
  const { id, name, bytes, repository, fits, memoryGb } = model;
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" look="primary">
        Download
      </Button>
    </>
  );
  const download = () => {
    onClose();
    act('model.download', { id });
  };
  return (
    <Dialog
      title={`Download ${name}?`}
      description={`It is ${fileSize(bytes)}, from ${repository} at ${hub}. It then runs on this computer, with no key and no network.`}
      size="narrow"
      actions={actions}
      onSubmit={download}
      onClose={onClose}
    >
      {graphics?.tag === 'unchecked' && (
        <p className="text-muted-foreground">
          If your graphics card needs a build of llama.cpp, that comes with it, from your npm registry.
        </p>
      )}
      {!fits && (
        <Callout
          tone="warn"
          message={`It needs a computer with ${memoryGb} GB of memory.`}
          detail="This one has less, so it may be very slow or fail to load."
        />
      )}
    </Dialog>
  );
}
