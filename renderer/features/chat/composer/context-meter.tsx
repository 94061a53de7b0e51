import { useEffect, useMemo, useState } from 'react';
import type { ChatSummary, Draft, Spent, Usage } from '#shared/chats/chat.ts';
import { cachedShare, costWords } from '#shared/chats/spending.ts';
import { estimateTokens, IMAGE_TOKENS, shortCount } from '#shared/chats/tokens.ts';
import { isMedia, scanIn } from '#shared/protocol/content.ts';
import { wholeText } from '#shared/protocol/whole-text.ts';
import { count } from '#shared/text.ts';
import { request } from '../../../base/api.ts';
import { Button } from '../../../ui/button.tsx';
import { Popover } from '../../../ui/overlays/popover.tsx';
import { useWorkspace } from '../../workspace/store.ts';
import { useOpened } from '../opened.ts';
import { useSetting } from '../store.ts';

/** Sources connect in bursts, and one count after the burst is enough. */
const SETTLE_MS = 200;
const NEARLY_FULL = 0.8;
const MOST_CHARACTERS_A_TOKEN = 10;

const PARTS = [
  { key: 'instructions', label: 'Instructions', colour: 'bg-muted-foreground' },
  { key: 'tools', label: 'Tool definitions', colour: 'bg-primary' },
  { key: 'messages', label: 'Messages', colour: 'bg-good' },
  { key: 'results', label: 'Tool results', colour: 'bg-warn' },
] as const;

/** How much of the model's context the next request would take, and for what. */
export function ContextMeter({ stored, draft }: { stored: Usage | undefined; draft: Draft }) {
  const most = stored?.attachable ?? 0;
  const attached = useMemo(() => sizeOf(draft.attachments, most), [draft.attachments, most]);
  if (!stored) return null;
  const usage = { ...stored, messages: stored.messages + estimateTokens(draft.text) + attached };
  const { limit, toolsShown, toolsAvailable, spent } = usage;
  const total = PARTS.reduce((sum, { key }) => sum + usage[key], 0);

  const trigger = (
    <Button look="quiet" size="small" className={total > limit * NEARLY_FULL ? 'text-warn' : ''}>
      <span>
        {shortCount(total)} of {shortCount(limit)} <span className="max-[900px]:sr-only">tokens</span>
        {Boolean(spent?.cost) && <span className="max-[900px]:sr-only"> · {costWords(spent?.cost)}</span>}
      </span>
    </Button>
  );
  return (
    <Popover label="Context" trigger={trigger}>
      <div className="flex flex-col gap-3 p-3.5">
        <div aria-hidden className="flex h-2 overflow-hidden rounded-full bg-muted">
          {PARTS.map(({ key, colour }) => (
            <span
              key={key}
              className={colour}
              style={{ width: `${(100 * usage[key]) / Math.max(limit, total)}%` }}
            />
          ))}
        </div>
        <dl className="flex flex-col gap-1.5">
          {PARTS.map(({ key, label, colour }) => (
            <div key={key} className="flex items-center justify-between">
              <dt className="flex items-center gap-2">
                <span className={`size-2 rounded-full ${colour}`} />
                {label}
              </dt>
              <dd className="tabular-nums">{usage[key].toLocaleString('en')}</dd>
            </div>
          ))}
        </dl>
        <p className="text-xs text-muted-foreground">
          {toolsShown < toolsAvailable
            ? `The model has ${toolsShown} of ${count(toolsAvailable, 'tool')} in hand, and searches for the others.`
            : `The model is sent every tool: ${toolsAvailable} in all.`}{' '}
          The sizes are estimates.
          {usage.isAssumed && ' The limit is assumed: you can give the true one in Settings.'}
        </p>
      </div>
      {spent && <SoFar spent={spent} />}
    </Popover>
  );
}

/** Of a long text the model is sent only a part, of `most` tokens in all. */
function sizeOf(attachments: Draft['attachments'], most: number): number {
  const content = attachments.flatMap((attachment) => attachment.content);
  const text = wholeText({ content: content.filter((piece) => !isMedia(piece)) });
  const start = text.slice(0, most * MOST_CHARACTERS_A_TOKEN);
  const pictures = content.filter(isMedia).reduce((total, piece) => total + (scanIn(piece)?.pages ?? 1), 0);
  return pictures * IMAGE_TOKENS + Math.min(most, estimateTokens(start));
}

function SoFar({ spent }: { spent: Spent }) {
  const rows = [
    ['Tokens in', spent.input.toLocaleString('en')],
    ['From the cache', `${spent.cachedInput.toLocaleString('en')} (${cachedShare(spent)})`],
    ['Tokens out', spent.output.toLocaleString('en')],
    ['Cost', costWords(spent.cost)],
  ];
  return (
    <section aria-label="This chat so far" className="border-t p-3.5">
      <p className="mb-1.5 text-xs font-medium text-muted-foreground">
        This chat so far, as its providers counted
      </p>
      <dl className="flex flex-col gap-1.5">
        {rows.map(([label, value]) => (
          <div key={label} className="flex justify-between">
            <dt>{label}</dt>
            <dd className="tabular-nums">{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export function useUsage(chat: ChatSummary | undefined): Usage | undefined {
  const [usage, setUsage] = useState<Usage>();
  const chatId = chat?.id;
  const { mode, excluded, model } = useSetting(chat);
  const progress = useOpened(chatId, (opened) =>
    [opened?.branch, opened?.transcript.entries.length, opened?.transcript.running].join(),
  );
  const surroundings = useWorkspace(({ models, sources }) =>
    JSON.stringify([models, sources.map(({ slug, status, toolCount }) => [slug, status, toolCount])]),
  );

  useEffect(() => {
    let current = true;
    const show = (counted?: Usage) => current && setUsage(counted);
    // A chat that cannot be read says so itself.
    const timer = setTimeout(
      () => void request('chats.usage', { chatId, mode, excluded, model }).then(show, () => show()),
      SETTLE_MS,
    );
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [chatId, mode, excluded, model, progress, surroundings]);
  return usage;
}
