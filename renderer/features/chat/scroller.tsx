import { type ReactNode, useEffect, useRef } from 'react';

const NEAR_END_PX = 40;

/** Stays at the end as content grows, until the user scrolls up. A new value of `follow` returns it there. */
export function Scroller({ follow, children }: { follow: string; children: ReactNode }) {
  const frame = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const position = useRef({ pinned: true, top: 0 });

  useEffect(() => {
    position.current.pinned = true;
    const observer = new ResizeObserver(() => {
      if (position.current.pinned) frame.current?.scrollTo({ top: frame.current.scrollHeight });
    });
    for (const element of [frame.current, content.current]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, [follow]);

  return (
    <div
      ref={frame}
      className="min-h-0 flex-1 overflow-y-auto [scrollbar-gutter:stable_both-edges]"
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        const { pinned, top } = position.current;
        const atEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
        position.current = { pinned: atEnd || (pinned && scrollTop >= top), top: scrollTop };
      }}
      onClickCapture={({ target }) => {
        // Opening a card must not push what was clicked out of sight.
        if (target instanceof Element && target.closest('[aria-expanded=false], summary'))
          position.current.pinned = false;
      }}
    >
      <div ref={content} className="mx-auto flex min-h-full max-w-3xl flex-col px-6 py-5">
        {children}
      </div>
    </div>
  );
}
