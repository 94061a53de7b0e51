import { Ellipsis } from 'lucide-react';
import { useState } from 'react';
import type { ChatSummary } from '#shared/chat.ts';
import { act, request, useTask } from '../../app/api.ts';
import { go, useNavigation } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Confirm, Dialog } from '../../ui/dialog.tsx';
import { Field } from '../../ui/field.tsx';
import { Menu } from '../../ui/menu.tsx';
import { shortAge, useNow } from '../../ui/time.ts';
import { useQuestion } from '../questions/store.ts';
import { useChats } from './store.ts';

export function ChatList() {
  const chats = useChats((state) => state.chats);
  const open = useNavigation(({ view }) => (view.page === 'chat' ? view.chatId : undefined));
  const [pending, setPending] = useState<{ action: 'rename' | 'delete'; chat: ChatSummary }>();
  const now = useNow();
  const close = () => setPending(undefined);
  const remove = ({ id }: ChatSummary) => {
    if (id === open) go({ page: 'chat' });
    act('chats.delete', { chatId: id });
  };

  if (chats.length === 0) return null;
  return (
    <section className="flex min-h-32 flex-1 basis-0 flex-col">
      <h2 className="flex h-8 shrink-0 items-center px-2 text-xs font-semibold text-muted-foreground">
        Chats
      </h2>
      <ul aria-label="Chats" className="overflow-y-auto">
        {chats.map((chat) => (
          <li
            key={chat.id}
            className={`group relative rounded-lg ${chat.id === open ? 'bg-muted' : 'hover:bg-muted/60'}`}
          >
            <button
              type="button"
              aria-current={chat.id === open ? 'page' : undefined}
              className="block h-8 w-full truncate rounded-lg pr-14 pl-2 text-left -outline-offset-2"
              onClick={() => go({ page: 'chat', chatId: chat.id })}
            >
              {chat.title}
            </button>
            <span className="pointer-events-none absolute top-2 right-2 text-xs text-muted-foreground group-hover:invisible group-has-focus-visible:invisible group-has-aria-expanded:invisible">
              <Standing chat={chat} now={now} />
            </span>
            <Menu
              items={[
                { label: 'Rename…', onSelect: () => setPending({ action: 'rename', chat }) },
                { label: 'Delete…', danger: true, onSelect: () => setPending({ action: 'delete', chat }) },
              ]}
            >
              <Button
                look="quiet"
                size="icon"
                aria-label="Chat options"
                className="absolute top-0.5 right-0.5 opacity-0 group-hover:opacity-100 group-has-focus-visible:opacity-100 aria-expanded:opacity-100"
              >
                <Ellipsis />
              </Button>
            </Menu>
          </li>
        ))}
      </ul>
      {pending?.action === 'rename' && <Rename chat={pending.chat} onClose={close} />}
      {pending?.action === 'delete' && (
        <Confirm
          title="Delete this chat?"
          description={`“${pending.chat.title}” will be gone for good.`}
          verb="Delete"
          onConfirm={() => remove(pending.chat)}
          onClose={close}
        />
      )}
    </section>
  );
}

function Standing({ chat, now }: { chat: ChatSummary; now: number }) {
  const asked = useQuestion(chat.id);
  return chat.needsUser || asked ? (
    <span className="font-medium text-warn">waiting</span>
  ) : (
    shortAge(chat.updatedAt, now)
  );
}

function Rename({ chat, onClose }: { chat: ChatSummary; onClose: () => void }) {
  const [title, setTitle] = useState(chat.title);
  const task = useTask();
  return (
    <Dialog
      size="narrow"
      title="Rename this chat"
      onClose={onClose}
      onSubmit={() => task.run(() => request('chats.rename', { chatId: chat.id, title }).then(onClose))}
      actions={
        <Button type="submit" look="primary">
          Rename
        </Button>
      }
    >
      <Field label="Title" value={title} error={task.problem?.message} onChange={setTitle} />
    </Dialog>
  );
}
