import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { isDeeperThan } from '#shared/json.ts';
import { MAX_TRAFFIC } from '#shared/limits.ts';
import type { TrafficEntry } from '#shared/source.ts';
import { clip } from '#shared/text.ts';
import type { Mask } from '../system/mask.ts';

const MAX_BODY_LENGTH = 8000;
const MAX_DEPTH = 200;

type Direction = TrafficEntry['direction'];

/** The last messages to and from one source. They are kept in memory only, with its secrets hidden. */
export class Traffic {
  readonly #mask: Mask;
  /** The requests that wait for an answer, by the direction in which it will come and their id. */
  readonly #requests = new Map<
    string,
    { readonly label: string; readonly method: string; readonly at: number }
  >();
  #entries: TrafficEntry[] = [];
  /** A source that takes this one's place counts on from a higher number. */
  #serial = Date.now() * 1000;

  constructor(mask: Mask) {
    this.#mask = mask;
  }

  /** Oldest first. */
  after(serial: number): TrafficEntry[] {
    return this.#entries.slice(-MAX_TRAFFIC).filter((entry) => entry.serial > serial);
  }

  readonly record = (direction: Direction, message: JSONRPCMessage): void => {
    const json = isDeeperThan(message, MAX_DEPTH)
      ? 'It is nested too deeply to show.'
      : JSON.stringify(message);
    // A copy, since a slice would keep all of a large message alive.
    const body = Buffer.from(clip(this.#mask.hide(json), MAX_BODY_LENGTH)).toString();
    const entry = { serial: ++this.#serial, at: Date.now(), direction, body, length: json.length };
    this.#entries.push({ ...entry, ...this.#describe(direction, message) });
    if (this.#entries.length > 2 * MAX_TRAFFIC) this.#entries = this.#entries.slice(-MAX_TRAFFIC);
  };

  #describe(
    direction: Direction,
    message: JSONRPCMessage,
  ): Pick<TrafficEntry, 'kind' | 'method' | 'label' | 'ms'> {
    if (!('method' in message)) {
      const key = `${direction} ${String(message.id)}`;
      const { at, method = '', label = '' } = this.#requests.get(key) ?? {};
      this.#requests.delete(key);
      const failed = 'error' in message || message.result.isError === true;
      return { kind: failed ? 'error' : 'result', method, label, ms: at && performance.now() - at };
    }
    const subject = message.params?.name ?? message.params?.uri;
    const named = {
      method: clip(message.method, 100),
      label: typeof subject === 'string' ? clip(this.#mask.hide(subject), 200) : '',
    };
    if (!('id' in message)) return { kind: 'notification', ...named };
    this.#requests.set(`${direction === 'in' ? 'out' : 'in'} ${message.id}`, {
      ...named,
      at: performance.now(),
    });
    // Some are never answered.
    if (this.#requests.size > 2 * MAX_TRAFFIC)
      this.#requests.delete(this.#requests.keys().next().value ?? '');
    return { kind: 'request', ...named };
  }
}
