import { contentText, resultText } from '#shared/content.ts';
import { explain } from '#shared/failure.ts';
import type { Outcome } from '#shared/tool.ts';
import type { CallPart } from '#shared/transcript.ts';
import { Arguments } from './arguments.tsx';

/** Laying out megabytes would freeze the window. The whole result is in the stored chat. */
const MAX_SHOWN = 50_000;

export function CallDetail({ call: { args, state } }: { call: CallPart }) {
  return (
    <div className="border-t">
      <Arguments args={args} />
      {state.tag === 'ended' && (
        <div
          role="group"
          aria-label="Result"
          tabIndex={0}
          className="flex max-h-96 flex-col gap-2 overflow-y-auto border-t bg-sidebar px-3 py-2.5 -outline-offset-2"
        >
          <Result outcome={state.outcome} />
        </div>
      )}
    </div>
  );
}

function Result({ outcome }: { outcome: Outcome }) {
  if (outcome.kind === 'failed') return <p className="wrap-anywhere text-bad">{explain(outcome.problem)}</p>;
  const { result, warning } = outcome;
  const images = result.content.filter((piece) => piece.type === 'image');
  const text = resultText({ ...result, content: result.content.filter((piece) => piece.type !== 'image') });
  return (
    <>
      {warning && <p className="text-warn">{warning}</p>}
      {text && (
        <pre className="text-xs/4.5 wrap-anywhere whitespace-pre-wrap">{text.slice(0, MAX_SHOWN)}</pre>
      )}
      {text.length > MAX_SHOWN && (
        <p className="text-muted-foreground">
          … and {(text.length - MAX_SHOWN).toLocaleString('en')} more characters.
        </p>
      )}
      {images.map(
        (image, index) =>
          image.type === 'image' && (
            <img
              key={index}
              alt={contentText(image)}
              src={`data:${image.mimeType};base64,${image.data}`}
              className="max-h-80 self-start rounded-md"
            />
          ),
      )}
      {!text && images.length === 0 && <p className="text-muted-foreground">No content</p>}
    </>
  );
}
