import type {
  JSONRPCMessage,
  RequestId,
  Transport,
  TransportSendOptions,
} from '@modelcontextprotocol/client';
import { tally } from '#shared/tally.ts';
import { ToolPages } from './tool-pages.ts';

/** The error code of the answer that stands in for one that will never come. */
export const STREAM_ENDED = -31_900;

/** Only so many of each are passed on in a second. Losing one loses no state. */
const CHATTER = ['notifications/message', 'notifications/progress'];
const MAX_CHATTER = 200;

/** Sits between the SDK's client and a transport, and makes up for what the client does not notice. */
export class Tap implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: Transport['onmessage'];
  /** The listing in progress, or the last one. */
  pages = new ToolPages();
  /** Whether the server gave the new revision's probe a result, however late. */
  answeredProbe = false;

  onTraffic?: (direction: 'in' | 'out', message: JSONRPCMessage) => void;
  onFlood?: () => void;

  readonly #inner: Transport;
  readonly #chatter = new Map(CHATTER.map((method) => [method, tally(1000)]));
  readonly #pending = new Map<RequestId, string>();

  constructor(inner: Transport) {
    this.#inner = inner;
    inner.onclose = () => this.onclose?.();
    inner.onerror = (error) => this.onerror?.(error);
    inner.onmessage = (message, extra) => {
      const nth = ('method' in message ? this.#chatter.get(message.method)?.() : 0) ?? 0;
      if (nth === MAX_CHATTER + 1) this.onFlood?.();
      if (nth > MAX_CHATTER) return;
      this.onTraffic?.('in', message);
      this.onmessage?.(this.#receive(message), extra);
    };
  }

  get sessionId(): string | undefined {
    return this.#inner.sessionId;
  }

  get hasPerRequestStream(): boolean | undefined {
    return this.#inner.hasPerRequestStream;
  }

  setProtocolVersion(version: string): void {
    this.#inner.setProtocolVersion?.(version);
  }

  start(): Promise<void> {
    return this.#inner.start();
  }

  close(): Promise<void> {
    return this.#inner.close();
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    this.onTraffic?.('out', message);
    if (!('method' in message)) return this.#inner.send(message, options);
    if (message.method === 'notifications/cancelled')
      this.#pending.delete(message.params?.requestId as RequestId);
    if (!('id' in message) || options?.onRequestStreamEnd) return this.#inner.send(message, options);

    const { id, method } = message;
    if (method === 'tools/list' && message.params?.cursor === undefined) this.pages = new ToolPages();
    this.#pending.set(id, method);
    options?.requestSignal?.addEventListener('abort', () => this.#pending.delete(id));
    // Left alone, the client would wait out its whole timeout.
    const onRequestStreamEnd = () => {
      const error = { code: STREAM_ENDED, message: 'The response ended with no result.' };
      if (this.#pending.delete(id)) this.onmessage?.({ jsonrpc: '2.0', id, error });
    };
    try {
      await this.#inner.send(message, { ...options, onRequestStreamEnd });
    } catch (error) {
      this.#pending.delete(id);
      throw error;
    }
  }

  #receive(message: JSONRPCMessage): JSONRPCMessage {
    if ('method' in message || message.id === undefined) return message;
    const method = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if (!('result' in message)) return message;

    if (method === 'server/discover') this.answeredProbe = 'supportedVersions' in message.result;
    if (method === 'tools/list') return { ...message, result: { ...this.pages.mend(message.result) } };
    if (method !== 'tools/call') return message;
    return { ...message, result: { resultType: 'complete', content: [], ...message.result } };
  }
}
