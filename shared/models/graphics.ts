import type { Problem } from '../problem.ts';
import type { GraphicsState } from './built-in-models.ts';

/** What the user is told when a build could not be had, and why. */
export function setbackOf(state: GraphicsState): { message: string; problem: Problem } | undefined {
  if (!('problem' in state) || !state.problem) return undefined;
  const message =
    state.tag === 'ready'
      ? 'The built-in model uses a slower build for your graphics card, because the best one could not be set up.'
      : 'The built-in model runs on the processor, because the build for your graphics card could not be set up.';
  return { message, problem: state.problem };
}

export function mayDoBetter(state: GraphicsState): boolean {
  return state.tag === 'stopped' || state.tag === 'unusable' || setbackOf(state) !== undefined;
}
