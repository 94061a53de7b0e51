import type { ReactNode } from 'react';
import { explain } from '#shared/failure.ts';
import type { DownloadState } from '#shared/models/built-in-models.ts';
import type { Problem } from '#shared/problem.ts';
import { Note } from '../../ui/forms/field.tsx';
import { Badge } from '../../ui/page.tsx';
import { ProgressBar } from '../../ui/progress-bar.tsx';

export function Offers({ label, children }: { label: string; children: ReactNode }) {
  return (
    <ul aria-label={label} className="divide-y rounded-lg border empty:hidden">
      {children}
    </ul>
  );
}

interface Props {
  readonly title: string;
  readonly badge?: string;
  readonly detail: string;
  readonly problem?: Problem;
  readonly actions: ReactNode;
  readonly children?: ReactNode;
}

/** One way to get a model. */
export function Offer({ title, badge, detail, problem, actions, children }: Props) {
  return (
    <li aria-label={title} className="flex flex-col gap-1.5 px-3.5 py-2 wrap-anywhere">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <p className="flex items-center gap-2 font-medium">
            {title}
            {badge && <Badge>{badge}</Badge>}
          </p>
          <Note hint={detail} />
        </div>
        {actions}
      </div>
      {children}
      <Note error={problem && explain(problem)} />
    </li>
  );
}

interface ProgressProps {
  readonly name: string;
  readonly state: Extract<DownloadState, { tag: 'downloading' | 'verifying' }>;
}

export function Progress({ name, state }: ProgressProps) {
  const share = state.tag === 'verifying' ? 1 : state.received / state.total;
  return <ProgressBar label={`Download of ${name}`} share={share} />;
}
