import { ArrowUp, Square } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { ChatSummary } from '#shared/chat.ts';
import { act, request, useTask } from '../../app/api.ts';
import { go, useNavigation } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Choice } from '../../ui/choice.tsx';
import { useWorkspace } from '../workspace/store.ts';
import { ContextMeter } from './context-meter.tsx';
import { FRESH_SETTING, NEW, setDraft, setMode, useChats, useSetting } from './store.ts';

const MODES = [
  { value: 'explore', label: 'Explore', title: 'Only safe tools run' },
  { value: 'ask', label: 'Ask', title: 'A tool that may change data asks first' },
  { value: 'execute', label: 'Execute', title: 'Tools run without asking, unless they are sensitive' },
] as const;

const LIST_COMMAND = '/mcp';

interface Props {
  readonly chat: ChatSummary | undefined;
  readonly running: boolean;
  readonly onListSources: () => void;
}

export function Composer({ chat, running, onListSources }: Props) {
  const key = chat?.id ?? NEW;
  const text = useChats(({ drafts }) => drafts[key] ?? '');
  const { mode, excluded } = useSetting(chat);
  const model = useWorkspace((workspace) => workspace.model?.id);
  const view = useNavigation((navigation) => navigation.view);
  const task = useTask();
  const input = useRef<HTMLTextAreaElement>(null);
  useEffect(() => input.current?.focus(), [view]);

  const command = /^\/\w*(?=( list)?$)/i.exec(text.trim())?.[0].toLowerCase();
  const isCommand = command !== undefined && LIST_COMMAND.startsWith(command);
  const submit = () => {
    if (isCommand) {
      setDraft(key, '');
      task.clear();
      onListSources();
    } else if (command === undefined && text.trim() !== '' && !running && !task.busy) {
      // The draft goes only once the message is stored, and whatever was typed meanwhile stays.
      task.run(async () => {
        const { chatId } = await request('chats.send', { chatId: chat?.id, text, mode, excluded });
        const typed = useChats.getState().drafts[key] ?? '';
        setDraft(key, '');
        setDraft(chatId, typed.startsWith(text) ? typed.slice(text.length) : typed);
        if (chat) return;
        useChats.setState({ newChat: FRESH_SETTING });
        if (useNavigation.getState().view === view) go({ page: 'chat', chatId });
      });
    }
  };

  const stop = () => chat && act('chats.stop', { chatId: chat.id });
  const openSettings = () => go({ page: 'settings' });

  return (
    <div className="flex flex-col gap-2">
      {task.problem && (
        <Callout
          tone="bad"
          {...task.problem}
          actions={
            task.problem.remedy === 'open_settings' && <Button onClick={openSettings}>Open Settings</Button>
          }
        />
      )}
      {command !== undefined && !isCommand && (
        <p role="status" className="rounded-lg border bg-sidebar px-3.5 py-2 text-muted-foreground">
          There is no command {command}. The only one is {LIST_COMMAND}.
        </p>
      )}
      {isCommand && (
        <button
          type="button"
          className="flex gap-3 rounded-lg border bg-sidebar px-3.5 py-2 text-left"
          onClick={submit}
        >
          <code>{LIST_COMMAND}</code>
          <span className="text-muted-foreground">Connect the sources and list their tools</span>
        </button>
      )}
      <div className="rounded-xl border shadow-xs has-[textarea:focus]:border-muted-foreground/60">
        <textarea
          ref={input}
          aria-label="Message"
          placeholder="Ask anything, or / for commands"
          className="field-sizing-content block max-h-[35vh] min-h-13 w-full resize-none px-3.5 pt-3 text-base outline-none"
          value={text}
          onChange={({ target }) => {
            setDraft(key, target.value);
            task.clear();
          }}
          onKeyDown={(event) => {
            if (event.nativeEvent.isComposing) return;
            if (event.key === 'Escape' && running) stop();
            if (event.key !== 'Enter' || event.shiftKey) return;
            event.preventDefault();
            submit();
          }}
        />
        <div className="flex items-center gap-2 px-3 pb-2.5">
          <Choice label="Mode" value={mode} options={MODES} onChange={(chosen) => setMode(chat, chosen)} />
          <div className="flex min-w-0 flex-1">
            <Button
              look="quiet"
              size="small"
              className="max-w-full"
              title="Change the model"
              onClick={openSettings}
            >
              <span className="truncate">{model ?? 'No model'}</span>
            </Button>
          </div>
          <ContextMeter chat={chat} draft={text} />
          {running ? (
            <Button onClick={stop}>
              <Square className="size-2.5 fill-current" />
              Stop
            </Button>
          ) : (
            <Button look="primary" disabled={text.trim() === ''} onClick={submit}>
              <ArrowUp />
              Send
            </Button>
          )}
        </div>
      </div>
    </div>
  );
}
