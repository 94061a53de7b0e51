import { X } from 'lucide-react';
import { create } from 'zustand';
import { explain } from '#shared/failure.ts';
import { count, fileSize } from '#shared/text.ts';
import { go } from '../../base/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { switchMeaning, useMeaning, Work, workOf } from './status.tsx';

/** The failure that the user has put away, in whichever chat. */
const useDismissed = create<{ message?: string }>(() => ({}));

/** For a chat whose tools do not all fit. It offers the model until the user has chosen, and then follows its set-up. */
export function MeaningOffer({ tools, onLeave }: { tools: number; onLeave: () => void }) {
  const status = useMeaning();
  const dismissed = useDismissed(({ message }) => message);
  if (!status || status.isOn === false) return null;
  const { isOn, state, folder, bytes, hub } = status;
  // Each button goes away when it is pressed, and the focus has to go somewhere.
  const choose = (wanted: boolean) => () => {
    onLeave();
    useDismissed.setState({ message: undefined });
    switchMeaning(wanted);
  };

  if (isOn === undefined) {
    const isThere = folder !== undefined || state.tag === 'ready';
    const source = isThere ? '' : ` It is a download of ${fileSize(bytes)} from ${hub}.`;
    return (
      <Callout
        tone="plain"
        message="Find tools by meaning too?"
        detail={`You have ${count(tools, 'tool')}, so the agent searches for the ones it needs. A small model on this computer finds them even when the words differ.${source}`}
        actions={
          <>
            <Button look="quiet" onClick={choose(false)}>
              No, thanks
            </Button>
            <Button onClick={choose(true)}>{isThere ? 'Switch on' : 'Download'}</Button>
          </>
        }
      />
    );
  }

  if (state.tag === 'failed') {
    if (state.problem.message === dismissed) return null;
    const dismiss = () => {
      onLeave();
      useDismissed.setState({ message: state.problem.message });
    };
    return (
      <Callout
        tone="warn"
        message="Tools are found by their words alone for now"
        detail={explain(state.problem)}
        actions={
          <>
            <Button look="quiet" onClick={() => go({ page: 'settings' })}>
              Open Settings
            </Button>
            <Button onClick={choose(true)}>Try again</Button>
            <Button look="quiet" size="icon" aria-label="Dismiss" className="self-center" onClick={dismiss}>
              <X />
            </Button>
          </>
        }
      />
    );
  }

  const work = workOf(status);
  if (!work) return null;
  return (
    <Callout
      tone="plain"
      message="Setting up search by meaning"
      detail={
        // A screen reader would read out each step.
        <div aria-live="off" className="flex flex-col gap-1.5">
          {work.text}
          <Work share={work.share} />
        </div>
      }
      actions={
        <Button look="quiet" onClick={choose(false)}>
          Switch off
        </Button>
      }
    />
  );
}
