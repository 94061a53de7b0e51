import { useState } from 'react';
import { PROVIDERS } from '#shared/models/providers.ts';
import type { ModelSettings } from '#shared/settings.ts';
import { request, useTask } from '../../base/api.ts';
import { useUnsaved } from '../../base/unsaved.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Field } from '../../ui/forms/field.tsx';
import { useWorkspace } from '../workspace/store.ts';
import { DownloadOffer, useBuiltInModels } from './download-offer.tsx';
import { FileOffer } from './file-offer.tsx';
import { GraphicsOffer } from './graphics.tsx';
import { Offers } from './offer.tsx';

export function BuiltInForm() {
  const builtIn = useBuiltInModels();
  const { model } = useWorkspace();
  if (!builtIn) return null;
  return (
    <>
      <Offers label="Built-in models">
        {builtIn.models.map((each) => (
          <DownloadOffer key={each.id} model={each} among={builtIn} />
        ))}
        <FileOffer />
        {builtIn.graphics && <GraphicsOffer state={builtIn.graphics} />}
      </Offers>
      {model?.provider === 'local' && <ContextForm key={model.id} model={model} />}
    </>
  );
}

function ContextForm({ model }: { model: ModelSettings }) {
  const [contextTokens, setContextTokens, discard] = useUnsaved(
    `context ${model.id}`,
    String(model.contextTokens ?? ''),
  );
  const [saved, setSaved] = useState(false);
  const task = useTask();
  const save = async () => {
    await request('model.save', { provider: 'local', baseUrl: '', key: '', id: model.id, contextTokens });
    discard();
    setSaved(true);
  };
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        task.run(save);
      }}
    >
      <Field
        label="Context size"
        inputMode="numeric"
        value={contextTokens}
        placeholder={String(PROVIDERS.local.contextTokens)}
        hint="In tokens. A larger context holds longer chats, and takes more memory."
        error={task.errorAt('contextTokens')}
        onChange={(typed) => {
          setContextTokens(typed);
          setSaved(false);
          task.clear();
        }}
      />
      {task.problem && task.problem.field !== 'contextTokens' && <Callout tone="bad" {...task.problem} />}
      <div className="flex items-center gap-3">
        <Button type="submit" look="primary" busy={task.busy}>
          Save
        </Button>
        <p role="status" className="text-good">
          {saved && 'Saved.'}
        </p>
      </div>
    </form>
  );
}
