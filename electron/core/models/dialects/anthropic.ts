import { anthropicModelCapabilities, createAnthropic } from '@ai-sdk/anthropic';
import type { JSONObject } from '@ai-sdk/provider';
import type { Dialect, Message } from '../model.ts';
import { callOptions, clientOptions, functionTool, type Speaker, withTurnAfter } from './common.ts';

/** Stands for the models that are newer than the library. */
const CURRENT = 'claude-opus-5-5';

export function dialect(speaker: Speaker): Dialect {
  const { settings, quirks } = speaker;
  const id = settings.id.replace(/-(\d{8}|latest)$/, '');
  const known =
    anthropicModelCapabilities(id) ??
    (/^claude-[a-z]+-[5-9]/.test(id) ? anthropicModelCapabilities(CURRENT) : undefined);
  const { capabilities, providerOptions } = known?.endpoints.messages ?? {};
  const { adaptive, budget, canDisable } = capabilities?.reasoning ?? {};

  return {
    language: createAnthropic(clientOptions(speaker))(settings.id),
    addsTools: () =>
      providerOptions?.midConversationSystemMessages.support === true && !quirks.has('no_added_tools'),
    shape(request) {
      // Added tools are a system message, which nothing but an answer may follow.
      const options = callOptions(
        speaker,
        request,
        withTurnAfter(['tools'], request.messages).map(withAddedTools),
      );
      // The models that take no budget for their thinking also hide it, unless they are asked to show it.
      const hidesThinking =
        adaptive === true && budget === false && !(options.reasoning === 'none' && canDisable === true);
      const anthropic = {
        // The others cache a request's start by themselves. Anthropic has to be asked.
        ...(!quirks.has('no_cache_control') && { cacheControl: { type: 'ephemeral' } }),
        ...(hidesThinking &&
          !request.brief &&
          !quirks.has('no_thought_summary') && { thinking: { type: 'adaptive', display: 'summarized' } }),
      };
      return { ...options, providerOptions: { anthropic } };
    },
  };
}

function withAddedTools(message: Message): Message {
  if (message.role !== 'tools') return message;
  const toolChanges = message.tools.map((tool) => ({
    type: 'tool_addition',
    tool: functionTool(tool) as object as JSONObject,
  }));
  return { role: 'system', content: '', providerOptions: { anthropic: { toolChanges } } };
}
