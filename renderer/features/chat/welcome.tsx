import { openOverlay } from '../../base/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { ImportOffer } from '../import/import-offer.tsx';
import { FirstModel } from '../settings/first-model.tsx';
import { SleepOffer } from '../sleep/sleep-offer.tsx';
import { useWorkspace } from '../workspace/store.ts';

/** An empty chat, which shows whichever steps of the set-up are still to do. */
export function Welcome() {
  const { sources, model } = useWorkspace();
  const hasSources = sources.some(({ kind }) => kind !== 'docs');
  const ready = model !== undefined && hasSources;
  return (
    <div className="m-auto flex w-full max-w-lg flex-col gap-3">
      <div className="mb-3 text-center">
        <h2 className="text-xl font-semibold">
          {ready ? 'What can your tools do for you?' : 'Welcome to Tributary'}
        </h2>
        <p className="mt-1.5 text-muted-foreground">
          {ready
            ? 'Ask a question. Type /mcp to see the tools, or @ to attach a resource.'
            : 'Connect your tools, choose a model, and ask.'}
        </p>
      </div>
      <ImportOffer />
      <SleepOffer />
      {!hasSources && (
        <Callout
          tone="plain"
          message="Connect a source"
          detail="Search the published servers, or add your own, a folder or a REST API."
          actions={<Button onClick={() => openOverlay({ kind: 'add' })}>New source</Button>}
        />
      )}
      {!model && <FirstModel />}
    </div>
  );
}
