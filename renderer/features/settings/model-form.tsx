import { useEffect, useState } from 'react';
import { type ProviderId, PROVIDERS } from '#shared/providers.ts';
import type { ModelDraft } from '#shared/settings.ts';
import { count } from '#shared/text.ts';
import { report, request, useTask } from '../../app/api.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Field } from '../../ui/field.tsx';
import { useWorkspace } from '../workspace/store.ts';
import { ModelList } from './model-list.tsx';

function draftFor(provider: ProviderId): ModelDraft {
  const { model } = useWorkspace.getState();
  const saved = provider === model?.provider ? model : undefined;
  return {
    provider,
    baseUrl: saved?.baseUrl ?? '',
    key: '',
    id: saved?.id ?? '',
    contextTokens: String(saved?.contextTokens ?? ''),
  };
}

/** A provider that is reached over HTTP. */
export function ModelForm({ provider }: { provider: ProviderId }) {
  const [draft, setDraft] = useState(() => draftFor(provider));
  const [models, setModels] = useState<readonly string[]>();
  const [saved, setSaved] = useState(false);
  const keySource = useKeySource(draft, saved);
  const task = useTask();
  const { baseUrl: usualUrl, keyVariables, contextTokens: assumed } = PROVIDERS[draft.provider];

  const change = (fields: Partial<ModelDraft>) => {
    setDraft({ ...draft, ...fields });
    setSaved(false);
    task.clear();
    if (Object.keys(fields).some((field) => field !== 'id' && field !== 'contextTokens'))
      setModels(undefined);
  };
  const test = async () => {
    const listed = await request('model.list', draft);
    setModels(listed);
    if (listed.length === 1) setDraft((now) => ({ ...now, id: now.id || (listed[0] ?? '') }));
  };
  const save = async () => {
    await request('model.save', draft);
    setDraft({ ...draft, key: '' });
    setSaved(true);
  };

  const keyHint = keyVariables[0]
    ? `Kept in your keychain. Or set ${keyVariables[0]}.`
    : 'Most local servers need none.';
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        task.run(draft.id ? save : test);
      }}
    >
      <Field
        label="Address"
        value={draft.baseUrl}
        placeholder={usualUrl ?? 'http://127.0.0.1:11434/v1'}
        hint={
          usualUrl
            ? 'Leave it empty unless you use a gateway.'
            : 'Ollama, LM Studio, llama.cpp, vLLM, OpenRouter and the like.'
        }
        error={task.errorAt('baseUrl')}
        onChange={(baseUrl) => change({ baseUrl })}
      />
      <Field
        label="API key"
        type="password"
        value={draft.key}
        hint={keySource ? `Leave it empty to use the key in ${keySource}.` : keyHint}
        error={task.errorAt('key')}
        onChange={(key) => change({ key })}
      />
      <Field
        label="Model"
        value={draft.id}
        placeholder="Test the connection to see the list, or type a name"
        error={task.errorAt('id')}
        onChange={(id) => change({ id })}
      />
      {models && <ModelList ids={models} typed={draft.id} onChoose={(id) => change({ id })} />}
      <Field
        label="Context size"
        inputMode="numeric"
        value={draft.contextTokens}
        placeholder={String(assumed)}
        hint="In tokens. On a smaller model, fewer tools and shorter results are sent."
        error={task.errorAt('contextTokens')}
        onChange={(contextTokens) => change({ contextTokens })}
      />
      {task.problem && !task.problem.field && <Callout tone="bad" {...task.problem} />}
      <div className="flex items-center gap-2">
        <Button busy={task.busy} onClick={() => task.run(test)}>
          Test connection
        </Button>
        <Button type="submit" look="primary" disabled={task.busy}>
          Save
        </Button>
        <p role="status" className="ml-1 text-good">
          {saved ? 'Saved.' : models && `It works, and has ${count(models.length, 'model')}.`}
        </p>
      </div>
    </form>
  );
}

function useKeySource({ provider, baseUrl }: ModelDraft, saved: boolean): string | undefined {
  const [source, setSource] = useState<string>();
  useEffect(() => {
    let current = true;
    request('model.keySource', { provider, baseUrl, key: '', id: '' }).then((found) => {
      if (current) setSource(found);
    }, report);
    return () => {
      current = false;
    };
  }, [provider, baseUrl, saved]);
  return source;
}
