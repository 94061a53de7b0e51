import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { unlessAborted } from '#shared/abort.ts';
import type {
  Bridge,
  PageInput as Input,
  PageMethod as Method,
  PageOutput as Output,
  PageTopic,
} from '#shared/api/page.ts';
import { valueOf } from '#shared/api/reply.ts';
import { explain, Failure, toProblem } from '#shared/failure.ts';
import { packed, unpacked } from '#shared/long-numbers.ts';
import type { Problem } from '#shared/problem.ts';
import { toast } from '../ui/overlays/toasts.tsx';

declare global {
  interface Window {
    readonly tributary: Bridge;
  }
}

type Arguments<M extends Method> = undefined extends Input<M> ? [] : [input: Input<M>];

type Plain = { [M in Method]: undefined extends Input<M> ? M : never }[Method];
type Cancellable = { [M in Method]: 'ticket' extends keyof Input<M> ? M : never }[Method];

export const { pathOf } = window.tributary;

export const subscribe: Bridge['subscribe'] = (topic, listener) =>
  window.tributary.subscribe(topic, (payload) => listener(unpacked(payload)));

/** Asks the main process. Throws a `Failure`. */
export async function request<M extends Method>(method: M, ...[input]: Arguments<M>): Promise<Output<M>> {
  return unpacked(valueOf(await window.tributary.request(method, packed(input as Input<M>))));
}

/** For a request that takes a ticket. It is cancelled when the signal aborts, and then throws the signal's reason. */
export function requestUntil<M extends Cancellable>(signal: AbortSignal, method: M, input: Input<M>) {
  const { ticket = crypto.randomUUID() } = input;
  const cancel = () => act('request.cancel', { ticket });
  signal.throwIfAborted();
  signal.addEventListener('abort', cancel);
  const sent = request(method, ...([{ ...input, ticket }] as Arguments<M>));
  return unlessAborted(sent, signal).finally(() => signal.removeEventListener('abort', cancel));
}

export function report(error: unknown): void {
  toast(explain(toProblem(error)));
}

/** Asks without waiting. A failure is shown to the user. */
export function act<M extends Method>(method: M, ...input: Arguments<M>): void {
  request(method, ...input).catch(report);
}

/** The reason to abort with, when it is the user who has called something off. A task shows no problem for it. */
export function cancelled(): Failure {
  return new Failure({ code: 'cancelled', message: 'Cancelled.' });
}

/** The state of a form's work: whether it is under way, and why it last failed. */
export function useTask() {
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false });
  return {
    ...state,
    errorAt: (field: string) => (state.problem?.field === field ? state.problem.message : undefined),
    clear: () => {
      setState(({ busy }) => ({ busy }));
    },
    run: (work: () => Promise<unknown>) => {
      setState({ busy: true });
      work().then(
        () => {
          setState({ busy: false });
        },
        (error: unknown) => {
          const problem = toProblem(error);
          setState({ busy: false, problem: problem.code === 'cancelled' ? undefined : problem });
        },
      );
    },
  };
}

/** What `load` gives, loaded again whenever `key` changes. The latest that has arrived is shown, so a
 * key that changes faster than it loads still gives a value. */
export function useLoaded<Value>(key: string, load: () => Promise<Value>) {
  const [attempt, setAttempt] = useState(0);
  const [state, setState] = useState<{ value?: Value; problem?: Problem }>({});
  const start = useEffectEvent(load);
  const counts = useRef({ started: 0, shown: 0 });
  useEffect(() => {
    const nth = ++counts.current.started;
    const show = (next: typeof state) => {
      if (nth < counts.current.shown) return;
      counts.current.shown = nth;
      setState(next);
    };
    start().then(
      (value) => show({ value }),
      (error: unknown) => show({ problem: toProblem(error) }),
    );
  }, [key, attempt]);
  return { ...state, retry: () => setAttempt((last) => last + 1) };
}

/** The answer to a request, asked again whenever the topic says that it has changed. */
export function useFollowed<M extends Plain>(method: M, topic: PageTopic): Output<M> | undefined {
  const [answer, setAnswer] = useState<Output<M>>();
  useEffect(() => {
    const refresh = () => {
      request(method, ...([] as Arguments<M>)).then(setAnswer, report);
    };
    refresh();
    return subscribe(topic, refresh);
  }, [method, topic]);
  return answer;
}
