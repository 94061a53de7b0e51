// What is typed before the app is drawn goes into a plain box in index.html.
import { useNavigation } from '../../../base/navigation.ts';
import { restoreText } from '../../../base/unsaved.ts';
import { extendDraft, messageAt, NEW } from './drafts.ts';

const box = document.querySelector<HTMLTextAreaElement>('#first-words');

/** Taking the box away would cut short a word that an input method has yet to finish. */
let composing: PromiseWithResolvers<undefined> | undefined;
box?.addEventListener('compositionupdate', () => (composing ??= Promise.withResolvers()));
box?.addEventListener('compositionend', () => {
  composing?.resolve(undefined);
  composing = undefined;
});

/** Moves the words to the end of the draft, and calls `draw` before another key can arrive. */
export async function takeFirstWords(draw: () => void): Promise<void> {
  await composing?.promise;
  if (box?.value) {
    const { view } = useNavigation.getState();
    const key = (view.page === 'chat' ? view.chatId : undefined) ?? NEW;
    extendDraft(key, { text: box.value });
    restoreText(key, messageAt(key).text);
  }
  draw();
}
