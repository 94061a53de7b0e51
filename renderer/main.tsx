import { StrictMode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { stackOf } from '#shared/failure.ts';
import { App } from './app/app.tsx';
import { followRenames } from './app/renames.ts';
import { loadDrafts } from './base/unsaved.ts';
import { takeFirstWords } from './features/chat/composer/first-words.ts';
import { followOpened } from './features/chat/opened.ts';
import { followChats } from './features/chat/store.ts';
import { followUnread } from './features/chat/unread.ts';
import { followInbox } from './features/inbox/store.ts';
import { followPreferences } from './features/settings/store.ts';
import { followWorkspace } from './features/workspace/store.ts';

function logError(error: unknown): void {
  if (error) void window.tributary.request('log.error', { stack: stackOf(error) });
}

addEventListener('error', ({ error }) => logError(error));
addEventListener('unhandledrejection', ({ reason }) => logError(reason));
followOpened();
followUnread();
await Promise.all([followWorkspace(), followChats(), followPreferences(), followInbox(), loadDrafts()]);
followRenames();

const root = createRoot(document.getElementById('root') ?? document.body);
const app = (
  <StrictMode>
    <App />
  </StrictMode>
);
await takeFirstWords(() => flushSync(() => root.render(app)));
