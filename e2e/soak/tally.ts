export function createTally() {
  const counts = new Map();
  return {
    add: (name) => void counts.set(name, (counts.get(name) ?? 0) + 1),
    toString: () =>
      [...counts]
        .sort(([, a], [, b]) => b - a)
        .map(([name, count]) => `${count} ${name}`)
        .join(', '),
  };
}
