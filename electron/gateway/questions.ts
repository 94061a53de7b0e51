// The two ways to put a question to a client while its request is under way.
import {
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
  type StandardSchemaV1,
} from '@modelcontextprotocol/server';
import { unlessAborted } from '#shared/abort.ts';
import { isObject, type JsonObject } from '#shared/json.ts';
import type { Errand } from './errand.ts';

type Request = ServerContext['mcpReq'];

/** A request whose client has not come back with an answer is cancelled. */
const PARKED = { ms: 600_000, most: 100 };
const NEVER_MS = 2 ** 31 - 1;

/** The core checks an answer as it checks any other. */
const AS_IT_IS: StandardSchemaV1 = {
  '~standard': { version: 1, vendor: '', validate: (value) => ({ value }) },
};

/** Before revision 2026-07-28, a question is a request of the server's own. */
export function withRequests<Result>(errand: Errand<Result>, request: Request): Promise<Result> {
  const sent = new Map<string, AbortController>();
  errand.request = request;
  errand.onQuestions = () => {
    for (const [id, withdrawal] of sent)
      if (!errand.questions.some((question) => question.id === id)) withdrawal.abort();
    for (const question of errand.questions.filter(({ id }) => !sent.has(id))) {
      const { id, method } = question;
      const params = { ...(question.params.mode === 'url' && { elicitationId: id }), ...question.params };
      const withdrawal = new AbortController();
      const answer = (response?: unknown) => {
        sent.delete(id);
        errand.answer(question, isObject(response) ? response : undefined);
      };
      sent.set(id, withdrawal);
      request
        .send({ method, params }, AS_IT_IS, { signal: withdrawal.signal, timeout: NEVER_MS })
        .then(answer, () => answer());
    }
  };
  if (request.signal.aborted) errand.cancel();
  request.signal.addEventListener('abort', errand.cancel);
  return errand.outcome;
}

interface Parked {
  readonly errand: Errand<unknown>;
  readonly about: string;
  readonly timer: NodeJS.Timeout;
}

/**
 * From that revision on, a question ends the client's request, and the client repeats that with the answers. The
 * core's work waits meanwhile, under a state that can be used once, so that nothing is ever sent twice.
 */
export class Rounds {
  readonly #parked = new Map<string, Parked>();

  /** `about` names what is requested, since a state is good for nothing else. */
  async take<Result>(about: string, request: Request, begin: () => Errand<Result>) {
    const state = request.requestState<string>();
    const errand = state === undefined ? begin() : (this.#resume(state, about) as Errand<Result>);
    const responses = new Map(Object.entries(request.inputResponses ?? {}));
    errand.request = request;
    try {
      for (;;) {
        for (const question of errand.questions) {
          const response = responses.get(question.key);
          if (responses.delete(question.key) && isObject(response)) errand.answer(question, response);
        }
        if (errand.questions.length > 0) return this.#park(errand, about);
        const asked = new Promise<undefined>((resolve) => (errand.onQuestions = () => resolve(undefined)));
        const ended = errand.outcome.then((result) => ({ result }));
        const next = await unlessAborted(Promise.race([ended, asked]), request.signal);
        if (next) return next.result;
      }
    } catch (error) {
      errand.cancel();
      throw error;
    } finally {
      errand.request = undefined;
    }
  }

  #park(errand: Errand<unknown>, about: string): InputRequiredResult {
    const requestState = crypto.randomUUID();
    const timer = setTimeout(() => this.#remove(requestState)?.cancel(), PARKED.ms);
    this.#parked.set(requestState, { errand, about, timer });
    for (const oldest of [...this.#parked.keys()].slice(0, -PARKED.most)) this.#remove(oldest)?.cancel();
    const inputRequests: JsonObject = Object.fromEntries(
      errand.questions.map(({ key, method, params }) => [key, { method, params }]),
    );
    return { resultType: 'input_required', inputRequests, requestState } as InputRequiredResult;
  }

  #resume(state: string, about: string): Errand<unknown> {
    const errand = this.#parked.get(state)?.about === about ? this.#remove(state) : undefined;
    if (errand) return errand;
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      'The requestState is unknown, used or out of date.',
    );
  }

  #remove(state: string): Errand<unknown> | undefined {
    const { errand, timer } = this.#parked.get(state) ?? {};
    clearTimeout(timer);
    this.#parked.delete(state);
    return errand;
  }
}
