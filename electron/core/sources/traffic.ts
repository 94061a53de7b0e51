import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { isDeeperThan } from '#shared/json.ts';
import { MAX_TRAFFIC } from '#shared/limits.ts';
import type { TrafficEntry } from '#shared/sources/source.ts';
import { clip } from '#shared/text.ts';
import type { Mask } from '../system/mask.ts';
import { nextSerial } from '../system/serial.ts';
import type { Written } from './edge/json-text.ts';
import type { Watcher } from './edge/tap.ts';

const MAX_BODY_LENGTH = 8000;
const MAX_DEPTH = 200;
const MAX_REPAIRS = 20;

type Direction = TrafficEntry['direction'];
type About = Pick<TrafficEntry, 'kind' | 'method' | 'label' | 'ms'>;

interface Asked extends Pick<About, 'method' | 'label'> {
  readonly at: number;
}

/** The last messages to and from one source. They are kept in memory only, with its secrets hidden. */
export class Traffic implements Watcher {
  readonly #mask: Mask;
  readonly #onRepair: () => void;
  readonly #repairs = new Map<string, string>();
  /** The requests that wait for an answer, by the direction in which it will come and their id. */
  readonly #requests = { in: new Map<string, Asked>(), out: new Map<string, Asked>() };
  #entries: TrafficEntry[] = [];

  constructor(mask: Mask, onRepair: () => void) {
    this.#mask = mask;
    this.#onRepair = onRepair;
  }

  /** Oldest first. */
  after(serial: number): TrafficEntry[] {
    return this.#entries.slice(-MAX_TRAFFIC).filter((entry) => entry.serial > serial);
  }

  /** What had to be repaired on the present connection, each kind of fault once. */
  get repairs(): string[] {
    return [...this.#repairs.values()];
  }

  reconnecting(): void {
    this.#repairs.clear();
  }

  sent(message: JSONRPCMessage): void {
    this.#add('out', textOf(message), this.#describe('out', message), []);
  }

  received(message: JSONRPCMessage | undefined, { text, value, repairs }: Written): void {
    const about = message
      ? this.#describe('in', message)
      : ({ kind: 'error', method: '', label: '' } as const);
    const shown = [...new Set(repairs)].slice(0, MAX_REPAIRS).map(this.#mask.hideInData);
    this.#add('in', text ?? textOf(value), about, shown);
    const isAnswer = about.kind === 'result' || about.kind === 'error';
    const place = about.method && `In ${isAnswer ? 'its answer to' : 'its'} ${about.method}: `;
    for (const repair of shown) this.repaired(place + repair);
  }

  repaired(repair: string): void {
    const kind = repair.replace(/\[\d+\]/g, '[]');
    if (this.#repairs.has(kind) || this.#repairs.size >= MAX_REPAIRS) return;
    this.#repairs.set(kind, this.#mask.hideInData(repair));
    this.#onRepair();
  }

  #add(direction: Direction, text: string, { kind, method, label, ms }: About, repairs: string[]): void {
    // A copy, since a slice would keep all of a large message alive.
    const body = Buffer.from(clip(this.#mask.hide(text), MAX_BODY_LENGTH)).toString();
    this.#entries.push({
      serial: nextSerial(),
      at: Date.now(),
      direction,
      body,
      length: text.length,
      repairs,
      kind,
      method,
      label,
      ms,
    });
    if (this.#entries.length > 2 * MAX_TRAFFIC) this.#entries = this.#entries.slice(-MAX_TRAFFIC);
  }

  #describe(direction: Direction, message: JSONRPCMessage): About {
    if (!('method' in message)) {
      const waiting = this.#requests[direction];
      const { at, method = '', label = '' } = waiting.get(String(message.id)) ?? {};
      waiting.delete(String(message.id));
      const failed = 'error' in message || message.result.isError === true;
      return { kind: failed ? 'error' : 'result', method, label, ms: at && performance.now() - at };
    }
    const subject = message.params?.name ?? message.params?.uri;
    const method = clip(message.method, 100);
    const label = typeof subject === 'string' ? clip(this.#mask.hide(subject), 200) : '';
    if (!('id' in message)) return { kind: 'notification', method, label };
    const waiting = this.#requests[direction === 'in' ? 'out' : 'in'];
    waiting.set(String(message.id), { method, label, at: performance.now() });
    // Some are never answered.
    if (waiting.size > 2 * MAX_TRAFFIC) waiting.delete(waiting.keys().next().value ?? '');
    return { kind: 'request', method, label };
  }
}

function textOf(message: unknown): string {
  return isDeeperThan(message, MAX_DEPTH) ? 'It is nested too deeply to show.' : JSON.stringify(message);
}
