import { Failure } from '#shared/failure.ts';

const SMALLER = 'Close other apps, or choose a smaller model or context size in Settings.';

export function notAModel(file: string, reason: string): Failure {
  const message = `${file} cannot be used as a model: ${reason}.`;
  return new Failure({ code: 'not_a_model', message, field: 'id', remedy: 'open_settings' });
}

export function overflow(contextTokens: number): Failure {
  return new Failure({
    code: 'context_overflow',
    message: 'This chat and its tools no longer fit the model. Start a new chat, or leave some sources out.',
    detail: `Its context holds ${contextTokens.toLocaleString('en')} tokens.`,
    remedy: 'retry',
  });
}

export function outOfMemory(contextTokens: number): Failure {
  return new Failure({
    code: 'out_of_memory',
    message: `There is not enough free memory for the built-in model with a context of ${contextTokens.toLocaleString('en')} tokens.`,
    detail: SMALLER,
    remedy: 'open_settings',
  });
}

/** `how` is a signal, an exit code or the reason that it never started. */
export function crashed(how: string, lastWords: string): Failure {
  const said = lastWords && `It said: ${lastWords}`;
  return new Failure({
    code: 'model_crashed',
    message: `The built-in model stopped unexpectedly (${how}).`,
    detail: how === 'SIGKILL' ? `The system does that when memory is short. ${SMALLER}` : said || undefined,
    remedy: 'retry',
  });
}
