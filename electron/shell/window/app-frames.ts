// Serves MCP Apps to their frames, and keeps them there.
import { type BrowserWindow, protocol } from 'electron';
import { ignore } from '#shared/abort.ts';
import type { Link } from '#shared/api/contract.ts';
import { APP_SCHEME } from '#shared/protocol/app.ts';

/** It must be called before the app is ready. A standard scheme has real origins, each in a process of its own. */
export function registerAppScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: APP_SCHEME, privileges: { standard: true, secure: true } },
  ]);
}

export function serveApps({ webContents }: BrowserWindow, { request }: Link, onEscape: () => void): void {
  webContents.session.protocol.handle(APP_SCHEME, async ({ url }) => {
    const page = await request('apps.page', { url });
    if (!page) return new Response(null, { status: 404 });
    return new Response(page.html, {
      headers: {
        'content-type': 'text/html; charset=utf-8',
        'content-security-policy': page.policy,
        'x-dns-prefetch-control': 'off',
        'referrer-policy': 'no-referrer',
        'cache-control': 'no-store',
      },
    });
  });
  // An app that went elsewhere would leave its policy behind.
  webContents.on('will-frame-navigate', (event) => {
    const isApp = URL.parse(event.url)?.protocol === `${APP_SCHEME}:`;
    if (event.frame?.parent === webContents.mainFrame && !isApp) event.preventDefault();
  });
  // It is heard before the app hears it, so no app can keep the user in full screen.
  webContents.on('before-input-event', (_event, { type, key }) => {
    if (type === 'keyDown' && key === 'Escape' && webContents.focusedFrame !== webContents.mainFrame)
      onEscape();
  });
  // No policy covers WebRTC.
  webContents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
  webContents.on('did-navigate', () => void request('page.gone').catch(ignore));
}
