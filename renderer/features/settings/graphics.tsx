// The build of llama.cpp for the graphics card: its row in Settings, and its news in a chat.
import { create } from 'zustand';
import { explain } from '#shared/failure.ts';
import type { GraphicsState } from '#shared/models/built-in-models.ts';
import { mayDoBetter, setbackOf } from '#shared/models/graphics.ts';
import { fileSize } from '#shared/text.ts';
import { act, report, request, subscribe } from '../../base/api.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Offer, Progress } from './offer.tsx';

/** Nothing happens to the build without news of it, so nothing is asked at launch. */
const useNews = create<{ state?: GraphicsState; isDismissed?: boolean }>(() => ({}));
subscribe('models', () => {
  request('model.builtIn').then(({ graphics: state }) => {
    useNews.setState(({ isDismissed }) => ({
      state,
      isDismissed: isDismissed && state && mayDoBetter(state),
    }));
  }, report);
});

const skip = <Button onClick={() => act('model.cancelGraphics')}>Use the processor</Button>;
const retry = <Button onClick={() => act('model.retryGraphics')}>Try again</Button>;

export function GraphicsOffer({ state }: { readonly state: GraphicsState }) {
  const isBusy = state.tag === 'downloading' || state.tag === 'verifying';
  return (
    <Offer
      title="Graphics card"
      detail={detailOf(state)}
      problem={setbackOf(state)?.problem}
      actions={isBusy ? skip : mayDoBetter(state) && retry}
    >
      {isBusy && <Progress name="the build for the graphics card" state={state} />}
    </Offer>
  );
}

export function GraphicsNews() {
  const { state, isDismissed } = useNews();
  if (state?.tag === 'downloading' || state?.tag === 'verifying')
    return (
      <div className="mb-2">
        <Callout
          tone="plain"
          message="Getting the built-in model ready for your graphics card"
          detail={<span aria-live="off">{detailOf(state)}</span>}
          actions={skip}
        />
      </div>
    );
  const setback = state && setbackOf(state);
  if (!setback || isDismissed) return null;
  const actions = (
    <>
      <Button look="quiet" onClick={() => useNews.setState({ isDismissed: true })}>
        Dismiss
      </Button>
      {retry}
    </>
  );
  return (
    <div className="mb-2">
      <Callout tone="warn" message={setback.message} detail={explain(setback.problem)} actions={actions} />
    </div>
  );
}

function detailOf(state: GraphicsState): string {
  switch (state.tag) {
    case 'unchecked':
      return 'The model uses it if it can. What it needs is downloaded with the model, or at its first answer.';
    case 'downloading':
      return `Downloading its build of llama.cpp: ${fileSize(state.received)} of ${fileSize(state.total)}.`;
    case 'verifying':
      return 'Checking the download…';
    case 'ready':
      return `The model runs on ${state.card}.`;
    case 'unusable':
      return 'llama.cpp found none that it can use, so the model runs on the processor. A newer driver may help.';
    case 'stopped':
      return 'Its build of llama.cpp is missing, so the model runs on the processor.';
  }
}
