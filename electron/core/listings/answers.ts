// What was typed into a listing's blanks: checked, tidied for its place, and parted from the secrets in it.
import { Failure } from '#shared/failure.ts';
import type { Values } from '#shared/sources/install.ts';
import { fieldOf } from '#shared/sources/install-words.ts';
import { seemsSecret } from '#shared/sources/secret-look.ts';
import { withoutTilde } from '../../platform/home.ts';
import { splitScheme } from '../config/secrets.ts';
import { escaped } from '../config/variables.ts';
import type { Filling, PlacedBlank } from './recipe.ts';

const MAX_VALUE_LENGTH = 64_000;
const IN_HEADERS = new Set<PlacedBlank['place']>(['token', 'authorization', 'header']);

export interface Answers {
  readonly filling: Filling;
  /** For the keychain, by name. */
  readonly secrets: ReadonlyMap<string, string>;
  /** What the form shows when it is opened again: the user's own values that are no secret, and references for the others. */
  readonly plain: Values;
  readonly stored: Values;
}

interface Options {
  /** The references that an earlier form left. A blank that still holds its own keeps that secret. */
  readonly stored: Values;
  readonly userHome: string;
  /** Without it, a value that is wrong or missing is passed over. */
  readonly complete: boolean;
}

export function answersTo(blanks: readonly PlacedBlank[], values: Values, options: Options): Answers {
  const [typed, earlier] = [new Map(Object.entries(values)), new Map(Object.entries(options.stored))];
  const filling = new Map<string, string[]>();
  const secrets = new Map<string, string>();
  const [plain, stored] = [new Map<string, string>(), new Map<string, string>()];
  const isKept = (key: string) => earlier.has(key) && typed.get(key) === earlier.get(key);
  const keptText = [...earlier].flatMap(([key, text]) => (isKept(key) ? text : [])).join();

  const hide = ({ key, place }: PlacedBlank, value: string) => {
    const stem = key.replace(/\W+/g, '_').replace(/^_|_$/g, '') || 'SECRET';
    let name = stem;
    for (let n = 2; secrets.has(name) || keptText.includes(`:${name}}`); n++) name = `${stem}_${n}`;
    const [scheme, secret] = place === 'authorization' ? splitScheme(value) : ['', value];
    secrets.set(name, secret);
    return `${scheme}\${secret:${name}}`;
  };

  for (const blank of blanks) {
    const { key } = blank;
    const text = typed.get(key) ?? blank.initial;
    const given = (blank.isRepeated ? text.split('\n') : [text]).map((each) => each.trim()).filter(Boolean);
    const fault = isKept(key) ? undefined : faultIn(blank, given);
    if (fault && options.complete)
      throw new Failure({ code: 'invalid_field', message: fault, field: fieldOf(key) });
    if (fault) continue;

    const tidy = given.map((value) => tidied(blank, value, options.userHome));
    const isSecret = blank.isSecret || given.some((value) => seemsSecret('', escaped(value)));
    const written = isKept(key)
      ? given
      : tidy.map((value) => (isSecret ? hide(blank, value) : escaped(value)));
    if (written.length > 0) filling.set(key, written);
    if (written.length > 0 && (isSecret || isKept(key))) stored.set(key, written.join('\n'));
    else if (given.join('\n') !== blank.initial.trim()) plain.set(key, given.join('\n'));
  }
  return { filling, secrets, plain: Object.fromEntries(plain), stored: Object.fromEntries(stored) };
}

/** It never quotes the value, which may be a secret. */
function faultIn(blank: PlacedBlank, values: readonly string[]): string | undefined {
  const { label, kind, choices, place, min = -Infinity, max = Infinity } = blank;
  const some = (isWrong: (value: string) => boolean) => values.some(isWrong);
  if (values.length === 0) return blank.isRequired ? `${label} needs a value.` : undefined;
  if (some((value) => value.length > MAX_VALUE_LENGTH))
    return `${label} can have at most ${MAX_VALUE_LENGTH.toLocaleString('en')} characters.`;
  if (some((value) => value.includes('\0'))) return `${label} holds a character that cannot be passed on.`;
  const allowed = kind === 'switch' ? ['true', 'false'] : choices;
  if (allowed.length > 0 && some((value) => !allowed.includes(value)))
    return `${label} must be one of ${allowed.join(', ')}.`;
  if (kind === 'number' && some((value) => !/^-?\d+(\.\d+)?$/.test(value)))
    return `${label} must be a number.`;
  if (kind === 'number' && some((value) => Number(value) < min)) return `${label} must be at least ${min}.`;
  if (kind === 'number' && some((value) => Number(value) > max)) return `${label} must be at most ${max}.`;
  if (place === 'host' && some((value) => !/^[\p{L}\p{N}_.:-]+$/u.test(hostIn(value))))
    return `${label} is part of a host name, so it can hold only letters, digits, dots and dashes.`;
  if (IN_HEADERS.has(place) && some((value) => !/^[ -~]*$/.test(value)))
    return `${label} holds a character that a header cannot carry. It may have been copied in part.`;
  return undefined;
}

const hostIn = (value: string) => value.replace(/^https?:\/\/|\/$/g, '');

/** People paste a whole address for a host, and a token with its scheme as often as without. */
function tidied({ place, kind }: PlacedBlank, value: string, userHome: string): string {
  if (place === 'host') return hostIn(value);
  if (place === 'path' || place === 'query') {
    const encoded = encodeURIComponent(value.toWellFormed());
    // Several segments, as in `owner/repo`, stay several, unless one of them would lead up.
    return place === 'path' && !value.split('/').includes('..') ? encoded.replaceAll('%2F', '/') : encoded;
  }
  if (place === 'token') return value.replace(/^Bearer +/i, '');
  if (place === 'authorization') return value.includes(' ') ? value : `Bearer ${value}`;
  return kind === 'file' || kind === 'folder' ? withoutTilde(value, userHome) : value;
}
