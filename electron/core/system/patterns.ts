// Patterns that a user, a server or a model wrote. They run in linear time, so none can freeze the app.
import { RE2JS } from 're2js';

export type Matcher = (text: string) => boolean;

/** Throws for bad syntax, and for look-around and back-references, which cannot run in linear time. */
export function regexMatcher(pattern: string, { whole = false, ignoreCase = false } = {}): Matcher {
  const compiled = RE2JS.compile(
    RE2JS.translateRegExp(pattern),
    RE2JS.DOTALL | (ignoreCase ? RE2JS.CASE_INSENSITIVE : 0),
  );
  return (text) => (whole ? compiled.matches(text) : compiled.matcher(text).find());
}

/** Matches any of the globs: `*`, `?`, `[abc]`, `{a,b}`, and `\` to take the next character as it is. */
export function globMatcher(globs: readonly string[], { ignoreCase = false } = {}): Matcher {
  if (globs.length === 0) return () => false;
  return regexMatcher(globs.map((glob) => `(?:${globSource(glob)})`).join('|'), { whole: true, ignoreCase });
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export function escapeGlob(text: string): string {
  return text.replace(/[\\*?[{^$|]/g, '\\$&');
}

function globSource(glob: string): string {
  return glob.replace(
    /\\(.)|\*+\/?|\?|\[(\w|\d-\d|a-z|A-Z)+\]|\{([^{}]*)\}|[^]/gsu,
    (token, escaped?: string, range?: string, choices?: string) => {
      if (token.startsWith('*')) return token === '**/' ? '(?:.*/)?' : token.replace(/\*+/, '.*');
      if (choices !== undefined) return `(?:${choices.split(',').map(globSource).join('|')})`;
      if (range !== undefined) return token;
      return token === '?' ? '.' : escapeRegex(escaped ?? token);
    },
  );
}
