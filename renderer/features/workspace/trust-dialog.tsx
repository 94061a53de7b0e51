import { useState } from 'react';
import { showInvisible } from '#shared/text.ts';
import type { TrustChange } from '#shared/workspace.ts';
import { request, useTask } from '../../app/api.ts';
import { closeOverlay } from '../../app/navigation.ts';
import { Avatar } from '../../ui/avatar.tsx';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Badge } from '../../ui/page.tsx';
import { lastSegment, refreshWorkspace, shortPath, useWorkspace } from './store.ts';

export function TrustDialog() {
  // What the user is reading must not change under their eyes. If the files do, agreeing fails.
  const [project, setProject] = useState(() => useWorkspace.getState().project);
  const task = useTask();
  if (!project) return null;

  const trust = async () => {
    try {
      await request('project.trust', { digest: project.digest });
      closeOverlay();
    } finally {
      await refreshWorkspace();
      setProject(useWorkspace.getState().project);
    }
  };

  return (
    <Dialog
      title={`Trust the sources of ${lastSegment(project.root)}?`}
      description={`Commands run as you, in ${shortPath(project.root)}, and the variables named here are handed over. Agree only if you trust whoever wrote them.`}
      onClose={closeOverlay}
      onSubmit={() => task.run(trust)}
      actions={
        <>
          <Button autoFocus onClick={closeOverlay}>
            Not now
          </Button>
          <Button type="submit" look="primary" busy={task.busy}>
            Trust and start
          </Button>
        </>
      }
    >
      {task.problem && <Callout tone="warn" {...task.problem} />}
      {project.changes.map((change) => (
        <Change key={change.slug} change={change} />
      ))}
    </Dialog>
  );
}

function Change({ change: { slug, before, after } }: { change: TrustChange }) {
  const [old = [], now = []] = [before, after].map((text) =>
    text === undefined ? [] : showInvisible(text).split('\n'),
  );
  const lines = [...now.slice(0, 1), ...old.filter((line) => !now.includes(line)), ...now.slice(1)];

  return (
    <section aria-label={slug} className="overflow-hidden rounded-lg border">
      <h3 className="flex items-center gap-2 border-b px-3 py-2 font-medium">
        <Avatar name={slug} />
        {slug}
        <Badge>{before === undefined ? 'new' : after === undefined ? 'removed' : 'changed'}</Badge>
      </h3>
      <div className="bg-sidebar py-2 font-mono text-xs/5 wrap-anywhere whitespace-pre-wrap *:block *:px-3 *:no-underline">
        {lines.map((line, index) => {
          if (!now.includes(line)) return <del key={index} className="bg-bad/10 text-bad">{`− ${line}`}</del>;
          if (before !== undefined && !old.includes(line))
            return <ins key={index} className="bg-good/10 text-good">{`+ ${line}`}</ins>;
          return <span key={index}>{before === undefined ? line : `  ${line}`}</span>;
        })}
        {before === after && (
          <span className="text-warn">A secret value, or a field that is not used, has changed.</span>
        )}
      </div>
    </section>
  );
}
