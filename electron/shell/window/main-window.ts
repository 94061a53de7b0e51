import { BrowserWindow, type Rectangle, screen, shell } from 'electron';
import { isWebUrl } from '#shared/url.ts';
import type { PreferenceStore } from '../preferences.ts';
import { warnIfUnsandboxed } from './dialogs.ts';
import { background, builtFile, denyPermissionsExcept, LOCKED_DOWN, pageUrl } from './pages.ts';

/** It loads its page unseen, until `showAsLeft`. */
export function openMainWindow(): BrowserWindow {
  const window = new BrowserWindow({
    show: false,
    width: 1240,
    height: 800,
    minWidth: 720,
    minHeight: 480,
    title: 'Tributary',
    autoHideMenuBar: true,
    webPreferences: {
      ...LOCKED_DOWN,
      preload: builtFile('preload/preload.cjs'),
      // Without it, an app could take the focus, and with that what the user is typing.
      enableBlinkFeatures: 'BlockingFocusWithoutUserActivation',
    },
  });
  const { webContents } = window;
  const home = pageUrl('index').href;
  // The one grant is for the Copy buttons.
  denyPermissionsExcept(webContents.session, ['clipboard-sanitized-write']);
  webContents.on('will-navigate', (event) => {
    if (event.url !== home) event.preventDefault();
  });
  webContents.setWindowOpenHandler(({ url }) => {
    if (isWebUrl(URL.parse(url))) void shell.openExternal(url);
    return { action: 'deny' };
  });
  void window.loadURL(home);
  return window;
}

export function showAsLeft(window: BrowserWindow, preferences: PreferenceStore): void {
  const saved = preferences.windowState();
  if (saved && isOnScreen(saved.bounds)) window.setBounds(saved.bounds);
  window.setBackgroundColor(background());
  if (saved?.maximized) window.maximize();
  window.on('close', () => {
    preferences.rememberWindow(window.getNormalBounds(), window.isMaximized());
  });

  window.show();
  warnIfUnsandboxed(window);
}

export function bringForward(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.show();
}

/** The display that the window was on may have been unplugged since. */
function isOnScreen({ x, y, width }: Rectangle): boolean {
  return screen
    .getAllDisplays()
    .some(
      ({ workArea: area }) =>
        x + width > area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height,
    );
}
