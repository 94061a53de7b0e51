import type { ReactNode } from 'react';
import type { Problem } from '#shared/problem.ts';
import { Button, Spinner } from './button.tsx';
import { Callout } from './callout.tsx';

interface Props<Value> {
  readonly state: { readonly value?: Value; readonly problem?: Problem; readonly retry: () => void };
  readonly children: (value: Value) => ReactNode;
}

/** A value that is on its way, or why it did not come. */
export function Loaded<Value>({ state: { value, problem, retry }, children }: Props<Value>) {
  if (problem) return <Callout tone="bad" {...problem} actions={<Button onClick={retry}>Retry</Button>} />;
  if (value !== undefined) return children(value);
  return (
    <p role="status" className="flex items-center gap-2 py-2 text-muted-foreground">
      <Spinner /> Loading…
    </p>
  );
}
