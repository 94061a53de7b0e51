import { causesOf, messageOf, problemIn } from '#shared/failure.ts';
import { isObject } from '#shared/json.ts';
import type { Problem } from '#shared/problem.ts';
import { PROVIDERS } from '#shared/providers.ts';
import { clip, oneLine } from '#shared/text.ts';
import { Mask } from '../system/mask.ts';
import { networkProblem } from '../system/network-problem.ts';
import type { Endpoint } from './model.ts';

/** Explains whatever a request to a model's provider threw. */
export function modelProblem(error: unknown, endpoint: Endpoint): Problem {
  const known = problemIn(error) ?? networkProblem(error, new URL(endpoint.baseUrl));
  if (known) return known;
  const status = causesOf(error)
    .map((cause) => ('statusCode' in cause ? cause.statusCode : undefined))
    .find(Boolean);
  // An error in the middle of a stream arrives as the provider's own object.
  const words = isObject(error) && typeof error.message === 'string' ? error.message : messageOf(error);
  return statusProblem(typeof status === 'number' ? status : undefined, words, endpoint);
}

export function statusProblem(
  status: number | undefined,
  words: string,
  { provider, baseUrl, key }: Endpoint,
): Problem {
  const who = provider === 'openai-compatible' ? new URL(baseUrl).host : PROVIDERS[provider].label;
  const mask = new Mask();
  mask.add(key);
  const detail = /^\s*(<|$)/.test(words) ? undefined : `It said: ${clip(oneLine(mask.hide(words)), 500)}`;
  const problem = (code: Problem['code'], message: string, remedy: Problem['remedy'] = 'retry') => ({
    code,
    message,
    detail,
    remedy,
  });

  // Google answers 400 for a wrong key.
  if (status === 401 || status === 403 || (status === 400 && /api key/i.test(words))) {
    return problem(
      'model_auth',
      key ? `${who} did not accept the API key.` : `${who} needs an API key.`,
      'open_settings',
    );
  }
  if (status !== undefined && status >= 300 && status < 400) {
    return problem(
      'redirected',
      `${who} redirects elsewhere, which is not followed. Enter the address that it leads to.`,
      'open_settings',
    );
  }
  if (status === 404)
    return problem('model_not_found', `${who} has no such model or address.`, 'open_settings');
  if (status === 429) return problem('rate_limited', `${who} is limiting requests, or the quota is used up.`);
  if (/context.{0,20}(length|window|size|limit)|prompt is too long|too many tokens/i.test(words)) {
    return problem(
      'context_overflow',
      'This chat and its tools no longer fit the model. Start a new chat, or leave some sources out.',
    );
  }
  if (status !== undefined && status >= 500)
    return problem('model_unavailable', `${who} is overloaded or down (HTTP ${status}).`);
  return problem(
    'model_error',
    status && status >= 400
      ? `${who} refused the request (HTTP ${status}).`
      : `${who} did not finish its answer.`,
  );
}
