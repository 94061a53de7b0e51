import { useEffect, useEffectEvent } from 'react';

/** Calls back when the element that has the focus leaves the page, after which no key would do anything. */
export function useLostFocus(onLost: () => void): void {
  const recover = useEffectEvent(onLost);
  useEffect(() => {
    let focused = document.activeElement;
    const observer = new MutationObserver(() => {
      if (!focused || focused.isConnected || document.activeElement !== document.body) return;
      // While one of these is open, the focus is its business.
      if (document.querySelector('[role=dialog], [role=menu]')) return;
      focused = null;
      recover();
    });
    observer.observe(document.body, { childList: true, subtree: true });
    const over = new AbortController();
    addEventListener('focusin', () => (focused = document.activeElement), over);
    // A click on text gives the focus up, and taking it back would end the selection.
    addEventListener('selectstart', () => document.activeElement === document.body && (focused = null), over);
    return () => {
      observer.disconnect();
      over.abort();
    };
  }, []);
}
