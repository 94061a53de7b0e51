// How text is cut into terms for searching.
import { stemmer } from 'stemmer';

const STOP_WORDS = new Set(
  `a about all an and any are as at be by can do does for from has have how i if in into is it its me my of on
   or our so such than that the their them then there these they this to was we what when where which who why
   will with you your`.split(/\s+/),
);
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;
const RUN = new RegExp(`([${LETTER}&&[${UNSPACED}]]+)|[${LETTER}--[${UNSPACED}]]+`, 'gv');
const INNER_CAPITAL = /(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

/**
 * An identifier gives its parts and itself, so `GitHub` matches "github" and `listIssues` "list issues".
 * A script without spaces gives each pair of neighbouring characters, which needs no dictionary.
 */
export function splitTerms(text: string): string[] {
  return [...text.normalize('NFKC').matchAll(RUN)].flatMap(([run, unspaced]) => {
    if (unspaced) return Array.from(run).map((character, index, all) => character + (all[index + 1] ?? ''));
    const parts = run.split(INNER_CAPITAL);
    return parts.length > 1 ? [run, ...parts] : parts;
  });
}

/** An identifier as it would be said: `listPullRequests` and `list_pull_requests` are both three words. */
export function spokenName(name: string): string {
  return name
    .split(/[\s_.-]+/)
    .flatMap((part) => part.split(INNER_CAPITAL))
    .join(' ');
}

/** The form in which a term is indexed and looked up, or null for one that says nothing. */
export function normalizeTerm(term: string): string | null {
  const plain = term
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize();
  return STOP_WORDS.has(plain) ? null : stemmer(plain);
}
