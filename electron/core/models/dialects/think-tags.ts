const TAGS = ['think', 'thinking', 'thought'];

/**
 * Gives the function that takes an answer's text piece by piece, and tells its thought from the rest. Only a tag
 * at the very start counts, so that an answer can speak of such tags. What may be half a tag is held back.
 */
export function createThoughtSplitter() {
  let state: { tag: 'start' | 'after' | 'text' } | { tag: 'thought'; end: string } = { tag: 'start' };
  let held = '';

  return (piece: string, isLast: boolean): { thought: string; text: string } => {
    let thought = '';
    let text = held + piece;
    held = '';
    if (state.tag === 'start') {
      const start = text.trimStart();
      const name = TAGS.find((each) => start.startsWith(`<${each}>`));
      if (name) [state, text] = [{ tag: 'thought', end: `</${name}>` }, start.slice(name.length + 2)];
      else if (!isLast && text.length < 100 && TAGS.some((each) => `<${each}>`.startsWith(start)))
        [held, text] = [text, ''];
      else state = { tag: 'text' };
    }
    if (state.tag === 'thought') {
      const { end } = state;
      const at = text.indexOf(end);
      if (at < 0) {
        const open = text.lastIndexOf('<');
        held = !isLast && open >= 0 && end.startsWith(text.slice(open)) ? text.slice(open) : '';
        return { thought: text.slice(0, text.length - held.length), text: '' };
      }
      [state, thought, text] = [{ tag: 'after' }, text.slice(0, at), text.slice(at + end.length)];
    }
    if (state.tag === 'after') {
      text = text.trimStart();
      if (text !== '') state = { tag: 'text' };
    }
    return { thought, text };
  };
}
