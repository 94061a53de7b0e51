import { useState } from 'react';
import { PROVIDER_IDS, type ProviderId, PROVIDERS } from '#shared/providers.ts';
import { report } from '../../app/api.ts';
import { ChoiceField } from '../../ui/choice.tsx';
import { refreshWorkspace, useWorkspace } from '../workspace/store.ts';
import { BuiltInForm } from './built-in-form.tsx';
import { FoundOffer, useFoundProviders } from './found-offer.tsx';
import { ModelForm } from './model-form.tsx';
import { Offers } from './offer.tsx';

const OPTIONS = PROVIDER_IDS.map((value) => ({ value, label: PROVIDERS[value].label }));

const savedProvider = (): ProviderId => useWorkspace.getState().model?.provider ?? 'anthropic';

export function ModelSection() {
  const found = useFoundProviders();
  const [provider, setProvider] = useState(savedProvider);
  /** A form starts from what is saved, so it starts again when an offer has been taken. */
  const [offersTaken, setOffersTaken] = useState(0);
  const showSaved = () => {
    refreshWorkspace().then(() => {
      setProvider(savedProvider());
      setOffersTaken((taken) => taken + 1);
    }, report);
  };
  return (
    <>
      <Offers label="Found on this computer">
        {found?.map((each) => (
          <FoundOffer key={each.name} found={each} onSaved={showSaved} />
        ))}
      </Offers>
      <ChoiceField label="Provider" value={provider} options={OPTIONS} onChange={setProvider} />
      {provider === 'local' ? (
        <BuiltInForm />
      ) : (
        <ModelForm key={`${provider} ${offersTaken}`} provider={provider} />
      )}
    </>
  );
}
