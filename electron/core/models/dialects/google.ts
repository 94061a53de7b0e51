import { createGoogle } from '@ai-sdk/google';
import type { Dialect } from '../model.ts';
import { callOptions, clientOptions, type Speaker } from './common.ts';

const THINKS_UNASKED = /gemini-(2\.5-(pro|flash(?!-lite))|[3-9])/;

export function dialect(speaker: Speaker): Dialect {
  const { settings, quirks } = speaker;
  return {
    language: createGoogle(clientOptions(speaker))(settings.id),
    addsTools: () => false,
    shape(request) {
      const options = callOptions(speaker, request, request.messages);
      const thinks = options.reasoning ? options.reasoning !== 'none' : THINKS_UNASKED.test(settings.id);
      const showsThought = thinks && !request.brief && !quirks.has('no_thought_summary');
      return showsThought
        ? { ...options, providerOptions: { google: { thinkingConfig: { includeThoughts: true } } } }
        : options;
    },
  };
}
