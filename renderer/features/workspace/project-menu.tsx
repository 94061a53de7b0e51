import { ChevronDown } from 'lucide-react';
import { act, report, request } from '../../app/api.ts';
import { Button } from '../../ui/button.tsx';
import { Menu } from '../../ui/menu.tsx';
import { usePreferences } from '../settings/store.ts';
import { lastSegment, shortPath, useWorkspace } from './store.ts';

async function chooseProject(): Promise<void> {
  const root = await request('dialog.choose', { kind: 'folder', title: 'Open a project' });
  if (root) await request('project.open', { root });
}

export function ProjectMenu() {
  const root = useWorkspace(({ project }) => project?.root);
  const recent = usePreferences(({ recentProjects }) => recentProjects);
  const items = [
    { label: 'Open a folder…', onSelect: () => void chooseProject().catch(report) },
    ...recent
      .filter((folder) => folder !== root)
      .map((folder) => ({ label: shortPath(folder), onSelect: () => act('project.open', { root: folder }) })),
    root !== undefined && { label: 'Close the project', onSelect: () => act('project.open', {}) },
  ];

  return (
    <Menu items={items}>
      <Button look="quiet" size="small" className="max-w-36" title={root}>
        <span className="truncate">{root ? lastSegment(root) : 'No project'}</span>
        <ChevronDown />
      </Button>
    </Menu>
  );
}
