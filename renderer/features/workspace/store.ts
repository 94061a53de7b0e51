import { create } from 'zustand';
import type { Destination, SourceSummary } from '#shared/sources/source.ts';
import type { Project, WorkspaceView } from '#shared/sources/workspace.ts';
import { request, subscribe } from '../../base/api.ts';

export const useWorkspace = create<WorkspaceView>(() => ({
  userHome: '',
  sources: [],
  lifecycle: 'always',
  brokenFiles: [],
  warnings: [],
  models: [],
}));

export async function followWorkspace(): Promise<void> {
  subscribe('workspace', (workspace) => {
    useWorkspace.setState(workspace, true);
  });
  await refreshWorkspace();
}

/** Changes arrive by themselves, but a moment later than a page that has just made one wants them. */
export async function refreshWorkspace(): Promise<void> {
  useWorkspace.setState(await request('workspace.get'), true);
}

/** Another project's source of the same name is not it. */
export function useSourceWithId(id: string | undefined): SourceSummary | undefined {
  return useWorkspace(({ sources }) => sources.find((source) => source.id === id));
}

export function useSource(slug: string | undefined): SourceSummary | undefined {
  return useWorkspace(({ sources }) => sources.find((source) => source.slug === slug));
}

/** A path as people write it, with `~` for their home folder. */
export function shortPath(path: string): string {
  const { userHome } = useWorkspace.getState();
  return path.startsWith(userHome) && /^([/\\]|$)/.test(path.slice(userHome.length))
    ? `~${path.slice(userHome.length)}`
    : path;
}

export function lastSegment(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path;
}

export function destinationWords(destinations: readonly Destination[]): string {
  const words = destinations.map(
    ({ file, shared }) => shortPath(file) + (shared ? ' (shared with the project)' : ''),
  );
  return new Intl.ListFormat('en').format(new Set(words));
}

/** What of a project's waits for the user's agreement, such as "sources and skills". */
export function kindsIn({ changes }: Project): string {
  const kinds = changes.map(({ guidance = 'sources' }) => (guidance === 'skill' ? 'skills' : guidance));
  return new Intl.ListFormat('en').format(new Set(kinds));
}

export async function chooseProject(): Promise<void> {
  const root = await request('dialog.choose', { kind: 'folder', title: 'Open a project' });
  if (root) await request('project.open', { root });
}

/** A file of the user's has its whole path for an id. */
export function modelName({ provider, id }: { provider: string; id: string }): string {
  return provider === 'local' ? lastSegment(id) : id;
}
