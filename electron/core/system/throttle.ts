/** Gives a function that has `work` done within `ms`, once however often it is called meanwhile. */
export function throttle(ms: number, work: () => void): () => void {
  let pending: NodeJS.Timeout | undefined;
  return () => {
    pending ??= setTimeout(() => {
      pending = undefined;
      work();
    }, ms).unref();
  };
}

/** Gives a function that counts an event, and says which it is in the current period of `ms`. */
export function tally(ms: number): () => number {
  let period = { start: -Infinity, count: 0 };
  return () => {
    if (performance.now() - period.start > ms) period = { start: performance.now(), count: 0 };
    return ++period.count;
  };
}
