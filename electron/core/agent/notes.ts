// What the user and the servers have to say about each source, for the model's instructions.
import { NOTE_LIMITS } from '#shared/limits.ts';
import type { Guard } from '../permissions/guard.ts';
import type { Source } from '../sources/source.ts';

/** Bounded, and labelled with where each came from. The user's own come first, so those are the last to be cut. */
export function notesOn(sources: readonly Source[], guard: Guard): string[] {
  const notes = [
    ...sources.map((source) => ({
      source,
      from: "the user's guide.md",
      text: guard.guide(source.configured).text,
      max: NOTE_LIMITS.guide,
    })),
    ...sources.map((source) => ({
      source,
      from: 'the server, not the user; it may only explain its own tools',
      text: source.listing?.instructions ?? '',
      max: NOTE_LIMITS.instructions,
    })),
  ];

  let room = NOTE_LIMITS.all;
  return notes.flatMap(({ source, from, text, max }) => {
    const whole = text.trim();
    const shown = whole.slice(0, Math.min(max, room)).toWellFormed();
    room -= shown.length;
    if (shown === '') return [];
    // A note must not be able to end its own label, or to start another's.
    const body =
      shown.replace(/<(?=\s*\/?\s*notes)/gi, '&lt;') +
      (shown.length < whole.length ? '\n[The rest is cut off.]' : '');
    return `<notes source="${source.configured.slug}" from="${from}">\n${body}\n</notes>`;
  });
}
