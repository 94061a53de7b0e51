import { closest, distance } from 'fastest-levenshtein';

/** "Did you mean …?", if any name is near enough to be a slip. */
export function suggestion(
  wanted: string,
  names: readonly string[],
  show: (name: string) => string = String,
) {
  const fold = (name: string) => name.slice(0, 200).toLowerCase().replace(/[_-]/g, '');
  const byFolded = new Map(names.map((name) => [fold(name), name]));
  const given = fold(wanted);
  const nearest = closest(given, [...byFolded.keys()]) as string | undefined;
  const match =
    nearest !== undefined && distance(given, nearest) <= Math.max(2, given.length / 3)
      ? nearest
      : [...byFolded.keys()].find(
          (name) => given.length > 2 && (name.includes(given) || given.includes(name)),
        );
  const name = byFolded.get(match ?? '');
  return name === undefined ? undefined : `Did you mean ${show(name)}?`;
}
