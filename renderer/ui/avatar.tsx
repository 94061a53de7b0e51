import { shortHash } from '#shared/text.ts';

const COLOURS = ['#5661c9', '#9c6515', '#44515e', '#2a6cb0', '#0a7670', '#a2466f', '#7552b3', '#3f7a36'];

/** A source's initial, on a colour that its name fixes. */
export function Avatar({ name }: { name: string }) {
  const [initial] = new Intl.Segmenter().segment(name.trim());
  return (
    <span
      aria-hidden
      data-initial={initial?.segment.toUpperCase()}
      style={{ background: COLOURS[(parseInt(shortHash(name), 36) >>> 5) % COLOURS.length] }}
      className="grid size-5.5 shrink-0 place-items-center rounded-md text-[11px] font-semibold text-white before:content-[attr(data-initial)]"
    />
  );
}
