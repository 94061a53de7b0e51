import { ignore } from '#shared/abort.ts';
import { explain } from '#shared/failure.ts';
import type { GraphicsState } from '#shared/models/built-in-models.ts';
import { setbackOf } from '#shared/models/graphics.ts';
import { fileSize } from '#shared/text.ts';
import type { Invocation } from './invocation.ts';
import { note } from './terminal.ts';

/** The built-in model's first answer may wait for a download, which is not to look like a hang. */
export function noteGraphics({ subscribe, request }: Invocation): void {
  let last: string | undefined;
  subscribe('models', () => {
    request('model.builtIn').then(({ graphics }) => {
      const line = graphics && lineOf(graphics);
      if (line && line !== last) note((last = line));
    }, ignore);
  });
}

function lineOf(state: GraphicsState): string | undefined {
  const setback = setbackOf(state);
  if (setback) return `Warning: ${setback.message} ${explain(setback.problem)}`;
  if (state.tag !== 'downloading') return undefined;
  const percent = Math.floor((state.received / state.total) * 4) * 25;
  return `Downloading llama.cpp for your graphics card: ${percent}% of ${fileSize(state.total)}.`;
}
