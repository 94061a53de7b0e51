import { useEffect, useState } from 'react';
import { EMPTY_TRANSCRIPT } from '#shared/transcript.ts';
import { act, report } from '../../app/api.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { PageHeader, PageTitle } from '../../ui/page.tsx';
import { QuestionCard } from '../questions/question-card.tsx';
import { useQuestion } from '../questions/store.ts';
import { shortPath, useWorkspace } from '../workspace/store.ts';
import { Composer } from './composer.tsx';
import { NEW } from './drafts.ts';
import { Entries } from './entries.tsx';
import { Scroller } from './scroller.tsx';
import { SourceChooser } from './source-chooser.tsx';
import { SourceListing } from './source-listing.tsx';
import { loadChat, useChats } from './store.ts';
import { Welcome } from './welcome.tsx';

export function ChatPage({ chatId }: { chatId?: string }) {
  const chat = useChats(({ chats }) => chats.find(({ id }) => id === chatId));
  const transcript = useChats(({ loaded }) => loaded[chatId ?? NEW]?.transcript ?? EMPTY_TRANSCRIPT);

  const project = useWorkspace((workspace) => workspace.project?.root);
  /** `/mcp` is about now, not part of the chat, so it is shown only until the chat moves on. */
  const [listedAt, setListedAt] = useState<string>();
  const turns = transcript.entries.filter(({ kind }) => kind === 'user').length;
  const moment = `${chatId ?? NEW}/${turns}`;

  useEffect(() => {
    if (chatId === undefined) return undefined;
    const load = () => void loadChat(chatId).catch(report);
    load();
    addEventListener('focus', load);
    return () => removeEventListener('focus', load);
  }, [chatId]);

  const listSources = () => {
    setListedAt(moment);
    act('sources.connectAll');
  };
  const commands = [
    { label: '/mcp', detail: 'Connect the sources and list their tools', choose: listSources },
  ];
  const asked = useQuestion(chatId ?? NEW);
  const elsewhere = chat?.project !== project ? chat?.project : undefined;

  return (
    <>
      <PageHeader>
        <PageTitle>{chat?.title ?? 'New chat'}</PageTitle>
        <SourceChooser chat={chat} />
      </PageHeader>
      <Scroller key={chatId} follow={`${moment}/${listedAt ?? ''}/${asked?.id ?? ''}`}>
        {chatId === undefined && listedAt !== moment && <Welcome />}
        <div role="log" aria-label="Transcript" className="flex flex-col gap-3.5 text-base">
          {chatId !== undefined && <Entries chatId={chatId} transcript={transcript} />}
          {asked && <QuestionCard key={asked.id} asked={asked} />}
          {listedAt === moment && <SourceListing />}
        </div>
      </Scroller>
      <div className="mx-auto w-full max-w-3xl px-6 pb-4.5">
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
