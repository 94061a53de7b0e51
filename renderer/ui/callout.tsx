import type { ReactNode } from 'react';

const TONES = {
  bad: ['border-bad', 'bg-bad-soft'],
  warn: ['border-warn', 'bg-warn-soft'],
  plain: ['', 'bg-sidebar'],
} as const;

interface Props {
  readonly tone: keyof typeof TONES;
  readonly message: ReactNode;
  readonly detail?: ReactNode;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

/** A sentence, what to do about it, and the evidence underneath. */
export function Callout({ tone, message, detail, actions, children }: Props) {
  const [border, fill] = TONES[tone];
  return (
    <div
      role={tone === 'plain' ? 'status' : 'alert'}
      className={`overflow-hidden rounded-lg border text-sm ${border}`}
    >
      <div className={`flex flex-wrap items-center gap-x-4 gap-y-2 px-3.5 py-3 ${fill}`}>
        <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
          <p className="font-semibold">{message}</p>
          {detail && <div className="mt-0.5 whitespace-pre-line text-muted-foreground">{detail}</div>}
        </div>
        <div className="flex gap-2 empty:hidden">{actions}</div>
      </div>
      {children}
    </div>
  );
}
