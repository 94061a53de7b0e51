import { go } from '../../base/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { DownloadOffer, useBuiltInModels } from './download-offer.tsx';
import { FileOffer } from './file-offer.tsx';
import { FoundOffer, useFoundProviders } from './found-offer.tsx';
import { Offer, Offers } from './offer.tsx';

/** The ways to a first model, the quickest first. */
export function FirstModel() {
  const found = useFoundProviders();
  const builtIn = useBuiltInModels();
  // Shown piece by piece, the rows would move under the pointer.
  if (!found || !builtIn) return null;
  const models = builtIn.models
    .filter(({ fits, recommended, state }) => fits || recommended || state.tag !== 'absent')
    .toReversed();
  return (
    <section className="flex flex-col gap-2">
      <h3 className="mt-1 font-semibold">Choose a model</h3>
      <Offers label="Ways to get a model">
        {found.map((each) => (
          <FoundOffer key={each.name} found={each} />
        ))}
        {models.map((model) => (
          <DownloadOffer key={model.id} model={model} among={builtIn} />
        ))}
        <FileOffer />
        <Offer
          title="A key or a server"
          detail="Anthropic, OpenAI, Google, or a server of your own."
          actions={<Button onClick={() => go({ page: 'settings' })}>Set up a model</Button>}
        />
      </Offers>
    </section>
  );
}
