/**
 * How near each text is to the query in meaning, as a cosine. It never fails: it gives nothing when the search has to
 * go by words. A list that is given again, as the same array, costs only the query.
 */
export type Compare = (texts: readonly string[], query: string) => Promise<Float32Array | undefined>;

/** Gives nothing while search by meaning is switched off. */
export type ByMeaning = () => Compare | undefined;
