// One request of a client, for as long as the core works on it. The client may be asked something meanwhile.
import type { LoggingLevel, ServerContext } from '@modelcontextprotocol/server';
import { ignore } from '#shared/abort.ts';
import type { Link, Payload } from '#shared/api/contract.ts';
import type { RelayedQuestion } from '#shared/api/gateway.ts';
import type { JsonObject } from '#shared/json.ts';
import type { Line } from './line.ts';

export type Send<Result> = (link: Link, ticket: string) => Promise<Result>;

export class Errand<Result> {
  static #count = 0;
  readonly outcome: Promise<Result>;
  /** The client's request that progress and logs go with. On revision 2026-07-28 each answer brings a new one. */
  request: ServerContext['mcpReq'] | undefined;
  /** Those that wait for the client. */
  questions: readonly RelayedQuestion[] = [];
  onQuestions: () => void = ignore;
  readonly #ticket = String(++Errand.#count);
  readonly #answered = new Set<string>();
  #link: Link | undefined;
  #isCancelled = false;

  constructor(line: Line, send: Send<Result>) {
    this.outcome = line.use(async ({ link, listeners }) => {
      if (this.#isCancelled) throw new Error('The request was cancelled.');
      this.#link = link;
      listeners.set(this.#ticket, (news) => this.#hear(news));
      try {
        return await send(link, this.#ticket);
      } finally {
        listeners.delete(this.#ticket);
        this.#link = undefined;
        this.#hear({ questions: [] });
      }
    });
    this.outcome.catch(ignore);
  }

  answer({ id }: RelayedQuestion, response: JsonObject | undefined): void {
    this.#answered.add(id);
    this.questions = this.questions.filter((question) => question.id !== id);
    this.#link?.request('gateway.answer', { id, response }).catch(ignore);
  }

  readonly cancel = (): void => {
    this.#isCancelled = true;
    this.#link?.request('request.cancel', { ticket: this.#ticket }).catch(ignore);
  };

  #hear({ progress, log, questions }: Omit<Payload<'relayed'>, 'ticket'>): void {
    const { request } = this;
    const progressToken = request?._meta?.progressToken;
    if (progress && progressToken !== undefined)
      request
        ?.notify({ method: 'notifications/progress', params: { ...progress, progressToken } })
        .catch(ignore);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- clients in use still read logs
    if (log) request?.log(log.level as LoggingLevel, log.data, log.logger).catch(ignore);
    if (!questions) return;
    this.questions = questions.filter(({ id }) => !this.#answered.has(id));
    this.onQuestions();
  }
}
