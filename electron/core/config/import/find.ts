import { dirname, extname, join } from 'node:path';
import { createScanner } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { Failure, toProblem } from '#shared/failure.ts';
import { isObject } from '#shared/json.ts';
import { readText } from '../../system/files.ts';
import { LONE_BACKSLASH, MAX_DEPTH, readJson, syntaxFailure, TOO_DEEP, undecodable } from '../jsonc.ts';
import { type ClientFile, clientFiles, type Computer } from './clients.ts';
import { serverInLine } from './command-line.ts';
import { serversIn } from './document.ts';
import { combine, type Findings } from './found.ts';

const PASTED = 'The pasted text';
const MAX_COMMAND_LENGTH = 100_000;

export type Search =
  | ({ readonly in: 'clients' } & Computer)
  | { readonly in: 'file'; readonly path: string }
  | { readonly in: 'text'; readonly text: string };

/** Only reads. It blocks for seconds on the largest files, so the window runs it on another thread. */
export function findServers(search: Search): Findings {
  if (search.in === 'clients') return combine(clientFiles(search).map(serversOfClient));

  const label = search.in === 'file' ? search.path : PASTED;
  const text = search.in === 'file' ? readText(search.path) : search.text;
  if (text === undefined) throw new Failure({ code: 'file_error', message: `${label} does not exist.` });
  const findings = serversInText(text, label);
  if (findings.found.length > 0) return checkDecoded(findings, text, label);
  const detail = findings.warnings.join(' ') || undefined;
  throw new Failure({
    code: 'nothing_found',
    message: `${label} holds no MCP server that can be used.`,
    detail,
  });
}

/** One client's broken file is named, and does not hide the others' servers. */
function serversOfClient({ client, path }: ClientFile): Findings {
  try {
    const text = readText(path);
    if (text === undefined) return combine([]);
    const document = extname(path) === '.toml' ? readToml(text, path) : readJson(text, path);
    const disabled =
      client === 'Gemini CLI' ? switchedOff(join(dirname(path), 'mcp-server-enablement.json')) : [];
    return checkDecoded(serversIn(document, { foundIn: client, wrappedOnly: true, disabled }), text, path);
  } catch (error) {
    return { found: [], warnings: [`${client}: ${toProblem(error).message}`] };
  }
}

function switchedOff(file: string): string[] {
  const states = readJson(readText(file) ?? '', file);
  return Object.entries(isObject(states) ? states : {}).flatMap(([name, state]) =>
    isObject(state) && state.enabled === false ? [name] : [],
  );
}

function serversInText(given: string, label: string): Findings {
  const extension = extname(label).toLowerCase();
  const isData = (extension.startsWith('.json') || extension === '.toml') && !/^\s*```/.test(given);
  const text = isData ? given : withoutProse(given);
  const reading = { foundIn: label };
  if (extension === '.toml' || (!extension.startsWith('.json') && /^[ \t]*\[mcp_servers[.\]]/m.test(text))) {
    return serversIn(readToml(text, label), reading);
  }

  const scanner = createScanner(text, true);
  const [first, second] = [0, 1].map(() => (scanner.scan(), text[scanner.getTokenOffset()]));
  if (first === '"' && second === ':') return serversIn(readJson(closeFragment(text), label), reading);
  if (first === '{' || first === '[' || extension.startsWith('.json') || text.slice(0, 4).includes('\0')) {
    return serversIn(readJson(text.trimEnd().replace(/,$/, ''), label), reading);
  }

  if (text.length > MAX_COMMAND_LENGTH) return combine([]);
  const lines = text
    .replace(/[ \t]*[\\^`][ \t]*\r?\n/g, ' ')
    .replace(/^(?:\$ )?export +(\w+=.*)\s+(?:\$ )?/gm, '$1 ')
    .split(/\r\n?|\n/)
    .map((line) => line.trim().replace(/^[$>] +/, ''))
    .filter((line) => line !== '' && !line.startsWith('#'));
  // Among several lines, such as prose around a snippet, only one that says what it is counts.
  const commands =
    lines.length === 1 ? lines : lines.filter((line) => /^(\S+ mcp add|https?:\/\/\S+$)/.test(line));
  return combine(commands.map((line) => serverInLine(line, label)));
}

/** Empties the lines around a README's snippet, and its `...`, so that line numbers hold. */
function withoutProse(copied: string): string {
  // Web pages indent with no-break spaces.
  const given = copied.replaceAll('\u00a0', ' ');
  const blank = (lines: string) => lines.replace(/[^\n]/g, '');
  const fenced = /^[ \t]*```.*\n([^]*?)^[ \t]*```/dm.exec(given);
  const text = fenced
    ? blank(given.slice(0, fenced.indices?.[1]?.[0])) + (fenced[1] ?? '')
    : given.replace(/^[ \t]*```.*$/gm, '');
  return text
    .replace(/^\s*\p{L}.*:[ \t]*(?=\r?\n\s*[{"])/u, blank)
    .replace(/^[ \t]*(\.{3}|…),?[ \t]*\r?$/gm, '');
}

/** Makes an object of `"name": {…}` cut from a larger file, with too many closing braces or too few. */
function closeFragment(text: string): string {
  const scanner = createScanner(text, true);
  let depth = 0;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const token = text[scanner.getTokenOffset()];
    if (token === '{') depth++;
    if (token === '}' && --depth < 0) return `{${text.slice(0, scanner.getPosition())}`;
  }
  return `{${text}\n${'}'.repeat(depth + 1)}`;
}

function readToml(text: string, label: string): unknown {
  try {
    return parseToml(text, { maxDepth: MAX_DEPTH });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file.
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '') ?? '';
    throw syntaxFailure(
      label,
      error.line,
      cause.includes('nested') ? TOO_DEEP : cause.includes('escape') ? LONE_BACKSLASH : cause,
    );
  }
}

/** Bytes that were not UTF-8 matter only if they are inside a server, not in a client's chat history. */
function checkDecoded(findings: Findings, text: string, label: string): Findings {
  if (!JSON.stringify(findings.found).includes('\uFFFD')) return findings;
  throw undecodable(text, label);
}
