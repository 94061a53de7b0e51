import { ArrowUp, Square } from 'lucide-react';
import { useEffect, useEffectEvent } from 'react';
import type { ChatSummary } from '#shared/chats/chat.ts';
import { act, request, useTask } from '../../../base/api.ts';
import { go, useNavigation } from '../../../base/navigation.ts';
import { Button } from '../../../ui/button.tsx';
import { useFileDrop } from '../../../ui/file-drop.ts';
import { Choice } from '../../../ui/forms/choice.tsx';
import { dropContexts, useContexts } from '../../apps/contexts.ts';
import { MODES } from '../../permissions/modes.ts';
import { MeaningOffer } from '../../search/meaning-offer.tsx';
import { Refusal } from '../calls/refusal.tsx';
import { setMode, useModel, useSetting } from '../store.ts';
import { AttachButton } from './attach-button.tsx';
import { Attachments } from './attachments.tsx';
import { ContextMeter, useUsage } from './context-meter.tsx';
import { changeDraft, NEW, removeSent, useArriving, useMessage } from './drafts.ts';
import { attachFiles, takePastedFiles } from './files.ts';
import { useEscape, useHomeFocus } from './keyboard.ts';
import { useMenu } from './menu.ts';
import { MessageBox } from './message-box.tsx';
import { ModelMenu } from './model-menu.tsx';
import type { Suggestion } from './suggestions.ts';

interface Props {
  readonly chat: ChatSummary | undefined;
  readonly running: boolean;
  readonly commands: readonly Suggestion[];
}

export function Composer({ chat, running, commands }: Props) {
  const key = chat?.id ?? NEW;
  const draft = useMessage(key);
  const arriving = useArriving(key);
  const { text, attachments } = draft;
  const { mode, excluded, model } = useSetting(chat);
  const contexts = useContexts(key, excluded, attachments.length);
  const usage = useUsage(chat);
  const [sending, adding] = [useTask(), useTask()];
  const problem = sending.problem ?? adding.problem;
  const dismiss = () => [sending, adding].forEach(({ clear }) => clear());
  const box = useHomeFocus();
  const menu = useMenu(text, { draftKey: key, excluded, commands }, (work) => {
    box.current?.focus();
    dismiss();
    adding.run(work);
  });
  const isEmpty = text.trim() === '' && attachments.length === 0;
  const canSend = !isEmpty && !sending.busy && arriving.length === 0;

  // A refusal is about one chat and one model.
  const modelId = useModel(chat)?.id;
  const forgetRefusal = useEffectEvent(dismiss);
  useEffect(() => forgetRefusal(), [key, modelId]);

  const send = () => {
    if (!canSend) return;
    dismiss();
    box.current?.focus();
    const { view } = useNavigation.getState();
    // The draft goes only once the message is stored.
    sending.run(async () => {
      const { chatId } = await request('chats.send', {
        chatId: chat?.id,
        text,
        attachments: [...attachments, ...contexts],
        mode,
        excluded,
        model,
      });
      removeSent(key, draft, chatId);
      dropContexts(contexts);
      if (chat) return;
      if (useNavigation.getState().view === view) go({ page: 'chat', chatId });
    });
  };
  const submit = () => (menu.trigger?.sign === '/' && menu.chosen ? menu.choose(menu.chosen) : send());
  const attach = (files: Iterable<File>) => {
    box.current?.focus();
    adding.run(() => attachFiles(key, [...files]));
  };
  const isDragging = useFileDrop(attach);
  const stop = () => {
    if (!chat || !running) return;
    box.current?.focus();
    act('chats.stop', { chatId: chat.id });
  };
  useEscape(stop);

  return (
    <div className="relative flex flex-col gap-2">
      {usage && usage.toolsShown < usage.toolsAvailable && (
        <MeaningOffer tools={usage.toolsAvailable} onLeave={() => box.current?.focus()} />
      )}
      {problem && <Refusal problem={problem} onDismiss={dismiss} />}
      <div
        className={`rounded-xl border shadow-xs has-[textarea:focus]:border-muted-foreground/60 ${isDragging ? 'outline-2 outline-primary outline-dashed' : ''}`}
      >
        {isDragging && (
          <p className="pointer-events-none absolute inset-0 z-10 grid place-items-center rounded-xl bg-background font-medium text-primary">
            Drop images or text files to attach them
          </p>
        )}
        <Attachments
          attachments={[...attachments, ...contexts]}
          arriving={arriving}
          className="px-3 pt-3"
          onRemove={(gone) =>
            contexts.includes(gone)
              ? dropContexts([gone])
              : changeDraft(key, (now) => ({ attachments: now.attachments.filter((each) => each !== gone) }))
          }
        />
        <MessageBox
          ref={box}
          text={text}
          menu={menu}
          onChange={(typed) => {
            changeDraft(key, () => ({ text: typed }));
            dismiss();
          }}
          onSubmit={submit}
          onPaste={(event) => takePastedFiles(event, attach)}
        />
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1 px-3 pb-2.5">
          <AttachButton label="Attach files" onFiles={attach} />
          <div className="mr-auto">
            <Choice label="Mode" value={mode} options={MODES} onChange={(chosen) => setMode(chat, chosen)} />
          </div>
          <div className="flex min-w-0 flex-1 justify-between gap-2 max-[1000px]:order-last max-[1000px]:-mx-1.5 max-[1000px]:-mb-1 max-[1000px]:basis-full">
            <ModelMenu chat={chat} />
            <ContextMeter stored={usage} draft={draft} />
          </div>
          {running && (
            <Button onClick={stop}>
              <Square className="size-2.5 fill-current" />
              Stop
            </Button>
          )}
          {!(running && isEmpty) && (
            <Button look="primary" size={running ? 'icon' : 'normal'} disabled={!canSend} onClick={submit}>
              <ArrowUp />
              <span className={running ? 'sr-only' : ''}>Send</span>
            </Button>
          )}
        </div>
      </div>
    </div>
  );
}
