import type { SourceSummary } from '#shared/sources/source.ts';
import { act } from '../../base/api.ts';
import { openOverlay } from '../../base/navigation.ts';
import { editSource } from './store.ts';

/** What can be done to a source, on its page and in the sidebar. One that does not apply is false. */
export function actionsOn({ slug, kind, status, problem, registered, isBundle, idleMs }: SourceSummary) {
  const startable = status !== 'disabled' && status !== 'untrusted';
  const editable =
    kind !== 'docs' && !registered && status !== 'untrusted' && problem?.code !== 'invalid_definition';
  return {
    edit: editable && {
      label: 'Edit',
      onSelect: () =>
        isBundle ? openOverlay({ kind: 'install', origin: { kind: 'source', slug } }) : editSource(slug),
    },
    reconnect: kind !== 'docs' &&
      startable && {
        label: status === 'asleep' ? 'Wake' : 'Reconnect',
        onSelect: () => act('sources.reconnect', { slug }),
      },
    lifecycle: editable && {
      label: idleMs === undefined ? 'Sleep when idle' : 'Keep running',
      onSelect: () =>
        act('sources.setLifecycle', { slug, lifecycle: idleMs === undefined ? 'on_demand' : 'always' }),
    },
    toggle: editable &&
      problem?.code !== 'mcp_disabled' && {
        label: startable ? 'Disable' : 'Enable',
        onSelect: () => act('sources.setEnabled', { slug, enabled: !startable }),
      },
  };
}
