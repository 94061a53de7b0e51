import { ArrowUp, Square } from 'lucide-react';
import type { ChatSummary } from '#shared/chat.ts';
import { act, request, useTask } from '../../app/api.ts';
import { go, useNavigation } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Choice } from '../../ui/choice.tsx';
import { useWorkspace } from '../workspace/store.ts';
import { Attachments } from './attachments.tsx';
import { ContextMeter } from './context-meter.tsx';
import { changeDraft, NEW, removeSent, useDraft } from './drafts.ts';
import { MessageBox } from './message-box.tsx';
import { FRESH_SETTING, setMode, useChats, useSetting } from './store.ts';
import type { Suggestion } from './suggestions.ts';

const MODES = [
  { value: 'explore', label: 'Explore', title: 'Only safe tools run' },
  { value: 'ask', label: 'Ask', title: 'A tool that may change data asks first' },
  { value: 'execute', label: 'Execute', title: 'Tools run without asking, unless they are sensitive' },
] as const;

interface Props {
  readonly chat: ChatSummary | undefined;
  readonly running: boolean;
  readonly commands: readonly Suggestion[];
}

export function Composer({ chat, running, commands }: Props) {
  const key = chat?.id ?? NEW;
  const draft = useDraft(key);
  const { text, attachments } = draft;
  const { mode, excluded } = useSetting(chat);
  const model = useWorkspace((workspace) => workspace.model?.id);
  const task = useTask();
  const isEmpty = text.trim() === '' && attachments.length === 0;

  const submit = () => {
    if (isEmpty || running || task.busy) return;
    const { view } = useNavigation.getState();
    // The draft goes only once the message is stored.
    task.run(async () => {
      const { chatId } = await request('chats.send', {
        chatId: chat?.id,
        text,
        attachments: [...attachments],
        mode,
        excluded,
      });
      removeSent(key, draft, chatId);
      if (chat) return;
      useChats.setState({ newChat: FRESH_SETTING });
      if (useNavigation.getState().view === view) go({ page: 'chat', chatId });
    });
  };
  const stop = () => chat && running && act('chats.stop', { chatId: chat.id });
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
      <div className="relative rounded-xl border shadow-xs has-[textarea:focus]:border-muted-foreground/60">
        <Attachments
          attachments={attachments}
          className="px-3 pt-3"
          onRemove={(gone) =>
            changeDraft(key, (now) => ({ attachments: now.attachments.filter((each) => each !== gone) }))
          }
        />
        <MessageBox
          text={text}
          setting={{ draftKey: key, excluded, commands }}
          onChange={(typed) => {
            changeDraft(key, () => ({ text: typed }));
            task.clear();
          }}
          onChoose={({ choose }) => task.run(() => Promise.try(choose))}
          onSubmit={submit}
          onEscape={stop}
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
            <Button look="primary" disabled={isEmpty || task.busy} onClick={submit}>
              <ArrowUp />
              Send
            </Button>
          )}
        </div>
      </div>
    </div>
  );
}
