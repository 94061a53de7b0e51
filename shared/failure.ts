import type { Problem } from './problem.ts';

/** A problem on its way up the stack. */
export class Failure extends Error {
  readonly problem: Problem;

  constructor(problem: Problem, options?: ErrorOptions) {
    super(problem.message, options);
    this.name = 'Failure';
    this.problem = problem;
  }
}

/** The error, then its cause, then that one's cause. */
export function causesOf(error: unknown): Error[] {
  const chain: Error[] = [];
  for (let next = error; next instanceof Error && !chain.includes(next);) {
    chain.push(next);
    next = next instanceof AggregateError ? next.errors[0] : next.cause;
  }
  return chain;
}

/** The problem that an error carries, however many libraries have wrapped it since. */
export function problemIn(error: unknown): Problem | undefined {
  return causesOf(error).find((cause) => cause instanceof Failure)?.problem;
}

export function toProblem(error: unknown): Problem {
  return problemIn(error) ?? { code: 'unexpected', message: messageOf(error) };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The innermost system error code, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  const codes = causesOf(error).map((cause) => ('code' in cause ? cause.code : undefined));
  return codes.findLast((code) => typeof code === 'string');
}

/** A problem as one run of text, for a terminal or a model. */
export function explain({ message, detail }: Problem): string {
  return detail ? `${message} ${detail}` : message;
}
