import { Plus, ShieldCheck } from 'lucide-react';
import type { SourceSummary } from '#shared/sources/source.ts';
import { isReady } from '#shared/sources/status.ts';
import { count } from '#shared/text.ts';
import { act } from '../../base/api.ts';
import { go, openOverlay, useNavigation } from '../../base/navigation.ts';
import { Avatar } from '../../ui/avatar.tsx';
import { Button } from '../../ui/button.tsx';
import { RightClickMenu } from '../../ui/overlays/menu.tsx';
import { reveal } from '../../ui/reveal.ts';
import { useWorkspace } from '../workspace/store.ts';
import { actionsOn } from './actions.ts';
import { StatusWord } from './status.tsx';
import { signIn } from './store.ts';

export function SourceList() {
  const sources = useWorkspace((workspace) => workspace.sources);
  const open = useNavigation(({ view }) => (view.page === 'source' ? view.slug : undefined));

  return (
    <section className="flex min-h-24 flex-col">
      <div className="flex h-8 shrink-0 items-center justify-between pl-2">
        <h2 className="text-xs font-semibold text-muted-foreground">Sources</h2>
        <Button look="quiet" size="small" onClick={() => openOverlay({ kind: 'add' })}>
          <Plus />
          Add
        </Button>
      </div>
      <ul aria-label="Sources" className="overflow-y-auto">
        {sources.map((source) => (
          <Row key={source.slug} source={source} isOpen={source.slug === open} />
        ))}
      </ul>
    </section>
  );
}

function Row({ source, isOpen }: { source: SourceSummary; isOpen: boolean }) {
  const { edit, toggle, reconnect } = actionsOn(source);
  const open = { label: 'Open', onSelect: () => go({ page: 'source', slug: source.slug }) };
  return (
    <RightClickMenu items={[open, edit && { ...edit, label: 'Edit…' }, reconnect, toggle]}>
      <li
        ref={isOpen ? reveal : undefined}
        className={`relative flex items-center gap-2.5 rounded-lg px-2 py-1 ${isOpen ? 'bg-muted' : 'hover:bg-muted/60'}`}
      >
        <Avatar name={source.name} />
        <div className="min-w-0 flex-1">
          <button
            type="button"
            title={source.name}
            aria-current={isOpen ? 'page' : undefined}
            className="block max-w-full truncate font-medium after:absolute after:inset-0"
            onClick={open.onSelect}
          >
            {source.name}
          </button>
          <div className="flex items-center gap-1.5">
            <StatusWord status={source.status} />
            {source.confined && (
              <ShieldCheck role="img" aria-label="In a sandbox" className="size-3 text-muted-foreground" />
            )}
          </div>
        </div>
        <Shortcut source={source} />
      </li>
    </RightClickMenu>
  );
}

/** The one thing most worth knowing or doing. */
function Shortcut({
  source: { slug, kind, status, problem, signingIn, toolCount, changeCount },
}: {
  source: SourceSummary;
}) {
  const button = (label: string, onClick: () => void) => (
    <Button size="small" className="relative" onClick={onClick}>
      {label}
    </Button>
  );
  if (signingIn) return button('Cancel', () => act('sources.cancelSignIn', { slug }));
  if (status === 'needs_auth') {
    return button('Sign in', () =>
      problem?.remedy === 'sign_in' ? signIn(slug) : go({ page: 'source', slug }),
    );
  }
  if (status === 'untrusted') return button('Review', () => openOverlay({ kind: 'trust' }));
  if (status === 'unreachable' && problem?.code !== 'invalid_definition')
    return button('Retry', () => act('sources.reconnect', { slug }));
  if (!isReady(status)) return null;
  if (changeCount > 0)
    return (
      <span className="rounded-full border border-warn bg-warn-soft px-2 py-0.5 text-xs text-warn">
        {count(changeCount, 'tool')} changed
      </span>
    );
  return (
    <span className="text-xs text-muted-foreground">
      {kind === 'docs' ? 'built in' : count(toolCount, 'tool')}
    </span>
  );
}
