import { ChevronDown } from 'lucide-react';
import { useState } from 'react';
import type { ChatSummary } from '#shared/chats/chat.ts';
import { isLeftOut } from '#shared/chats/left-out.ts';
import { isReady } from '#shared/sources/status.ts';
import { count, matches } from '#shared/text.ts';
import { Avatar } from '../../ui/avatar.tsx';
import { Button } from '../../ui/button.tsx';
import { Input } from '../../ui/forms/field.tsx';
import { Popover } from '../../ui/overlays/popover.tsx';
import { StatusWord } from '../sources/status.tsx';
import { useWorkspace } from '../workspace/store.ts';
import { setExcluded, useSetting } from './store.ts';

const FILTER_FROM = 10;

/** Which sources a chat may use. One that is added later is in, unless it is taken out. */
export function SourceChooser({ chat }: { chat: ChatSummary | undefined }) {
  const { excluded } = useSetting(chat);
  const [filter, setFilter] = useState('');
  const sources = useWorkspace((workspace) => workspace.sources).filter(
    ({ status }) => status !== 'disabled' && status !== 'untrusted',
  );
  const shown = sources.filter(({ name }) => matches(filter, name));
  const chosen = sources.filter((source) => !isLeftOut(excluded, source)).length;
  const choose = (group: typeof sources, on: boolean) => {
    const others = excluded.filter((entry) => !group.some((source) => isLeftOut([entry], source)));
    setExcluded(chat, [...others, ...(on ? [] : group.map(({ id }) => id))]);
  };

  const trigger = (
    <Button look="quiet" size="small">
      {chosen < sources.length ? `${chosen} of ${count(sources.length, 'source')}` : count(chosen, 'source')}{' '}
      in this chat
      <ChevronDown />
    </Button>
  );
  return (
    <Popover label="Sources in this chat" trigger={trigger}>
      <div className="flex items-center gap-1 border-b p-1.5">
        {sources.length >= FILTER_FROM ? (
          <Input
            type="search"
            aria-label="Filter sources"
            placeholder="Filter"
            value={filter}
            onChange={setFilter}
          />
        ) : (
          <p className="flex-1 pl-2 text-xs text-muted-foreground">The agent can use</p>
        )}
        <Button look="quiet" size="small" onClick={() => choose(shown, true)}>
          All
        </Button>
        <Button look="quiet" size="small" onClick={() => choose(shown, false)}>
          None
        </Button>
      </div>
      <div className="max-h-96 overflow-y-auto p-1">
        {shown.map((source) => (
          <label key={source.slug} className="flex h-8 items-center gap-2.5 rounded-md px-2.5 hover:bg-muted">
            <input
              type="checkbox"
              aria-label={source.name}
              className="size-4 shrink-0 accent-primary"
              checked={!isLeftOut(excluded, source)}
              onChange={({ target }) => choose([source], target.checked)}
            />
            <Avatar name={source.name} />
            <span className="flex-1 truncate">{source.name}</span>
            {isReady(source.status) ? (
              <span className="shrink-0 text-xs text-muted-foreground">
                {count(source.toolCount, 'tool')}
              </span>
            ) : (
              <StatusWord status={source.status} />
            )}
          </label>
        ))}
        {shown.length === 0 && <p className="px-2.5 py-2 text-muted-foreground">No source matches.</p>}
      </div>
    </Popover>
  );
}
