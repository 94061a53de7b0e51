import { Check, ChevronDown } from 'lucide-react';
import { useState } from 'react';
import { explain } from '#shared/failure.ts';
import { PROVIDERS } from '#shared/providers.ts';
import { matches } from '#shared/text.ts';
import type { Workspace } from '#shared/workspace.ts';
import { act, request, useLoaded } from '../../app/api.ts';
import { go } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { CommandList } from '../../ui/command-list.tsx';
import { Popover } from '../../ui/popover.tsx';
import { lastSegment, useWorkspace } from '../workspace/store.ts';

const MAX_SHOWN = 100;

type Model = NonNullable<Workspace['model']>;

/** A file of the user's has its whole path for an id. */
const nameOf = (provider: Model['provider'], id: string) => (provider === 'local' ? lastSegment(id) : id);

/** Changes the model, in the middle of a chat too. */
export function ModelMenu() {
  const model = useWorkspace((workspace) => workspace.model);
  const [open, setOpen] = useState(false);
  const trigger = (
    <Button
      look="quiet"
      size="small"
      className="max-w-full"
      title="Change the model"
      onClick={model ? undefined : () => go({ page: 'settings' })}
    >
      <span className="relative truncate">
        {model ? nameOf(model.provider, model.id) : 'No model'}
        {model?.provider === 'local' && <span className="max-[1000px]:sr-only">, on this computer</span>}
      </span>
      <ChevronDown />
    </Button>
  );
  if (!model) return trigger;
  return (
    <Popover label="Model" align="start" trigger={trigger} open={open} onOpenChange={setOpen}>
      <Models model={model} onDone={() => setOpen(false)} />
    </Popover>
  );
}

function Models({
  model: { provider, id, baseUrl = '', contextTokens },
  onDone,
}: {
  model: Model;
  onDone: () => void;
}) {
  const [query, setQuery] = useState('');
  const draft = { provider, id, baseUrl, key: '', contextTokens: String(contextTokens ?? '') };
  const { value, problem } = useLoaded(provider, async () => {
    if (provider !== 'local') return request('model.list', draft);
    return (await request('model.builtIn')).models.flatMap((each) =>
      each.state.tag === 'ready' ? [each.id] : [],
    );
  });

  const choices = [...new Set([id, ...(value ?? [])])]
    .filter((each) => matches(query, each))
    .slice(0, MAX_SHOWN)
    .map((each) => ({
      id: `model ${each}`,
      label: nameOf(provider, each),
      aside: each === id && <Check role="img" aria-label="in use" className="text-primary" />,
      onSelect: () => {
        onDone();
        act('model.save', { ...draft, id: each });
      },
    }));
  const more = { id: 'settings', label: 'Another provider…', onSelect: () => go({ page: 'settings' }) };
  return (
    <CommandList
      label="Find a model"
      query={query}
      groups={[
        { heading: PROVIDERS[provider].label, choices },
        { heading: 'Settings', choices: [more] },
      ]}
      note={problem ? explain(problem) : !value && 'Loading…'}
      onQuery={setQuery}
    />
  );
}
