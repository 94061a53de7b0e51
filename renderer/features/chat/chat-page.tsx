import { useEffect, useState } from 'react';
import { EMPTY_TRANSCRIPT } from '#shared/chats/transcript.ts';
import { Failure } from '#shared/failure.ts';
import { isInChat } from '#shared/protocol/in-chat.ts';
import { act, report, request } from '../../base/api.ts';
import { Boundary } from '../../ui/boundary.tsx';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { PageHeader, PageTitle } from '../../ui/page.tsx';
import { QuestionCard } from '../inbox/question-card.tsx';
import { isOfCall, useAllAsked } from '../inbox/store.ts';
import { GraphicsNews } from '../settings/graphics.tsx';
import { shortPath, useWorkspace } from '../workspace/store.ts';
import { Tasks } from './calls/tasks.tsx';
import { Composer } from './composer/composer.tsx';
import { NEW } from './composer/drafts.ts';
import { Grants } from './grants.tsx';
import { openChat, useOpened } from './opened.ts';
import { SourceChooser } from './source-chooser.tsx';
import { SourceListing } from './source-listing.tsx';
import { useChat } from './store.ts';
import { Scroller } from './transcript/scroller.tsx';
import { Turns } from './transcript/turns.tsx';
import { Welcome } from './welcome.tsx';

/** `position` is that of a message to show, in place of the chat's end. */
export function ChatPage({ view }: { view: { readonly chatId?: string; readonly position?: number } }) {
  const { chatId, position } = view;
  const chat = useChat(chatId);
  const opened = useOpened(chatId, (each) => each);
  const { transcript = EMPTY_TRANSCRIPT, from = 0 } = opened ?? {};
  const project = useWorkspace((workspace) => workspace.project?.root);
  const questions = useAllAsked(
    (asked) => isInChat(asked, chatId ?? NEW) && !isOfCall(asked) && !asked.appId,
  );
  /** `/mcp` is about now, not part of the chat, so it is shown only until the chat moves on. */
  const [listedAt, setListedAt] = useState<string>();
  const moment = [chatId, chat?.sequence, transcript.queued.at(-1)?.id].join();

  useEffect(() => {
    if (chatId === undefined) return undefined;
    openChat(chatId, position).catch(report);
    const catchUp = () => void openChat(chatId).catch(report);
    addEventListener('focus', catchUp);
    return () => removeEventListener('focus', catchUp);
  }, [chatId, position]);

  const listSources = () => {
    setListedAt(moment);
    act('sources.connectAll');
  };
  const compact = () => {
    if (chatId === undefined)
      throw new Failure({ code: 'unknown_chat', message: 'A new chat has nothing to summarise.' });
    return request('chats.compact', { chatId });
  };
  const commands = [
    { label: '/mcp', detail: 'Connect the sources and list their tools', choose: listSources },
    { label: '/compact', detail: 'Summarise this chat for the model, to make room', choose: compact },
  ];
  const isWelcome = chatId === undefined && listedAt !== moment;
  const elsewhere = chat?.project !== project ? chat?.project : undefined;

  return (
    <>
      <PageHeader>
        <PageTitle>{chat?.title ?? 'New chat'}</PageTitle>
        <div className="-mr-2 ml-auto flex shrink-0">
          {chat && <Grants chat={chat} />}
          <SourceChooser chat={chat} />
        </div>
      </PageHeader>
      <Scroller
        key={chatId}
        follow={
          isWelcome && questions.length === 0
            ? undefined
            : [moment, listedAt, questions[0]?.id, !opened].join()
        }
        from={from}
        goal={view}
      >
        {isWelcome && <Welcome />}
        {chatId !== undefined && from > 0 && (
          <Button
            size="small"
            className="mb-4 self-center"
            onClick={() => void openChat(chatId, from - 1).catch(report)}
          >
            Show earlier messages
          </Button>
        )}
        <div role="log" aria-label="Transcript" className="flex flex-col gap-3.5 text-base">
          {chatId !== undefined && opened && <Turns chatId={chatId} opened={opened} />}
          {chatId !== undefined && <Tasks chatId={chatId} />}
          {questions.map((asked) => (
            <Boundary key={asked.id}>
              <QuestionCard asked={asked} />
            </Boundary>
          ))}
          {listedAt === moment && <SourceListing />}
        </div>
      </Scroller>
      <div className="mx-auto w-full max-w-3xl px-6 pb-4.5">
        <GraphicsNews />
        {elsewhere === undefined ? (
          <Composer chat={chat} running={transcript.running} commands={commands} />
        ) : (
          <Callout
            tone="plain"
            message={`This chat belongs to the project ${shortPath(elsewhere)}.`}
            actions={
              <Button onClick={() => act('project.open', { root: elsewhere })}>Open the project</Button>
            }
          />
        )}
      </div>
    </>
  );
}
