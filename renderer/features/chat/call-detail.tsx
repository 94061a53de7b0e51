import { contentText, resultText } from '#shared/content.ts';
import { explain } from '#shared/failure.ts';
import { isObject } from '#shared/json.ts';
import { count, showInvisible } from '#shared/text.ts';
import type { Outcome } from '#shared/tool.ts';
import type { CallPart } from '#shared/transcript.ts';
import { Arguments } from './arguments.tsx';
import { WholeResult } from './whole-result.tsx';

/** More than this is opened by itself, where it can be searched. */
const MAX_SHOWN = 6000;

export function CallDetail({ chatId, call }: { chatId: string; call: CallPart }) {
  const { id, source, tool, args, state, parent } = call;
  const answer = state.tag === 'ended' && state.outcome.kind === 'answered' ? state.outcome : undefined;
  const length = answer ? (answer.fullLength ?? resultText(answer.result).length) : 0;
  const isPartial = answer?.fullLength !== undefined || length > MAX_SHOWN;
  const code = !source && tool === 'exec' && isObject(args) ? args.code : undefined;
  return (
    <div className="border-t">
      {typeof code === 'string' ? <Code text={code} /> : <Arguments args={args} />}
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
      {isPartial &&
        (parent === undefined ? (
          <WholeResult chatId={chatId} callId={id} tool={tool} length={length} />
        ) : (
          <p className="border-t px-3 py-2 text-xs text-muted-foreground">
            The script got all {count(length, 'character')}. Only the start is kept.
          </p>
        ))}
    </div>
  );
}

/** Numbered, since an error names its line. */
function Code({ text }: { text: string }) {
  return (
    <ol
      aria-label="Script"
      tabIndex={0}
      className="max-h-96 list-decimal overflow-y-auto py-2.5 pr-3 pl-11 font-mono text-xs/4.5 wrap-anywhere whitespace-pre-wrap -outline-offset-2 marker:text-muted-foreground"
    >
      {text.split('\n').map((line, index) => (
        <li key={index}>{showInvisible(line.trimEnd())}</li>
      ))}
    </ol>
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
