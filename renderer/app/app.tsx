import { useEffect } from 'react';
import { ActivityPage } from '../features/activity/activity-page.tsx';
import { ChatPage } from '../features/chat/chat-page.tsx';
import { ImportDialog } from '../features/import/import-dialog.tsx';
import { QuestionDialog } from '../features/questions/question-card.tsx';
import { DraftDialog } from '../features/resources/draft-dialog.tsx';
import { SettingsPage } from '../features/settings/settings-page.tsx';
import { SourceDialog } from '../features/sources/source-dialog.tsx';
import { SourcePage } from '../features/sources/source-page.tsx';
import { Notices } from '../features/workspace/notices.tsx';
import { TrustDialog } from '../features/workspace/trust-dialog.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { go, useNavigation } from './navigation.ts';
import { Sidebar } from './sidebar.tsx';

export function App() {
  const { view, overlay } = useNavigation();
  useShortcuts();

  return (
    <div className="flex h-screen">
      <Sidebar />
      <main className="flex min-w-0 flex-1 flex-col">
        <Notices />
        {view.page === 'chat' && <ChatPage chatId={view.chatId} />}
        {view.page === 'source' && <SourcePage key={view.slug} slug={view.slug} />}
        {view.page === 'settings' && <SettingsPage />}
        {view.page === 'activity' && <ActivityPage />}
      </main>
      {overlay?.kind === 'add' && <SourceDialog />}
      {overlay?.kind === 'edit' && <SourceDialog editing={overlay} askClientId={overlay.askClientId} />}
      {overlay?.kind === 'import' && <ImportDialog given={overlay.preview} />}
      {overlay?.kind === 'trust' && <TrustDialog />}
      {overlay?.kind === 'fill' && <DraftDialog {...overlay} />}
      <QuestionDialog />
      <Toasts />
    </div>
  );
}

function useShortcuts(): void {
  useEffect(() => {
    const onKey = ({ key, ctrlKey, metaKey }: KeyboardEvent) => {
      if (!(navigator.userAgent.includes('Mac') ? metaKey : ctrlKey)) return;
      if (key === 'n') go({ page: 'chat' });
      if (key === ',') go({ page: 'settings' });
    };
    addEventListener('keydown', onKey);
    return () => {
      removeEventListener('keydown', onKey);
    };
  }, []);
}
