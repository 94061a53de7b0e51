const IS_MAC = navigator.userAgent.includes('Mac');

/** Whether this is `key`, in upper case, with Ctrl or a Mac's ⌘ and nothing else. */
export function isShortcut(event: KeyboardEvent, key: string | undefined): boolean {
  const held = (IS_MAC ? event.metaKey : event.ctrlKey) && !event.altKey && !event.shiftKey;
  return held && event.key.toUpperCase() === key;
}

export function shortcutLabel(key: string): string {
  return IS_MAC ? `⌘${key}` : `Ctrl ${key}`;
}
