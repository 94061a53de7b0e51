import { useState } from 'react';
import { count } from '#shared/text.ts';
import { act, report, request } from '../../app/api.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { LongText } from '../../ui/long-text.tsx';

interface Props {
  readonly chatId: string;
  readonly callId: string;
  readonly tool: string;
  readonly length: number;
}

/** The way to all of a result of which the card shows only the start. */
export function WholeResult({ chatId, callId, tool, length }: Props) {
  const [text, setText] = useState<string>();
  const save = () => act('chats.saveResult', { chatId, callId });
  const close = () => setText(undefined);

  return (
    <div className="flex items-center gap-2 border-t px-3 py-1.5">
      <p className="flex-1 text-xs text-muted-foreground">The start of {count(length, 'character')}</p>
      <Button
        size="small"
        onClick={() => void request('chats.result', { chatId, callId }).then(setText, report)}
      >
        View all
      </Button>
      <Button size="small" onClick={save}>
        Save…
      </Button>
      {text !== undefined && (
        <Dialog
          size="wide"
          title={`The result of ${tool}`}
          description={count(text.length, 'character')}
          actions={<Button onClick={save}>Save…</Button>}
          onSubmit={close}
          onClose={close}
        >
          <LongText label="Whole result" text={text} />
        </Dialog>
      )}
    </div>
  );
}
