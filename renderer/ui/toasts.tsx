import { X } from 'lucide-react';
import { create } from 'zustand';
import { Button } from './button.tsx';

interface Toast {
  readonly text: string;
  readonly undo?: () => void;
}

const useToasts = create<{ toasts: readonly Toast[] }>(() => ({ toasts: [] }));

function show(added: Toast): void {
  const isSame = ({ text, undo }: Toast) => text === added.text && undo === added.undo;
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((each) => !isSame(each)), added].slice(-4),
  }));
}

function dismiss(gone: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((each) => each !== gone) }));
}

/** For a failure that has no place of its own on the screen. It stays until it is dismissed. */
export function toast(text: string): void {
  show({ text });
}

/** Says what has been done, and for `ms` offers to take it back. */
export function offerUndo(text: string, ms: number, undo: () => void): void {
  const offer = { text, undo };
  show(offer);
  setTimeout(dismiss, ms, offer);
}

export function Toasts() {
  const { toasts } = useToasts();
  return (
    <div className="fixed top-14 right-4 z-10 flex w-96 flex-col gap-2">
      {toasts.map((each, index) => (
        <div
          key={`${each.text} ${index}`}
          role={each.undo ? 'status' : 'alert'}
          className={`flex items-start gap-2 rounded-lg border py-2 pr-2 pl-3.5 shadow-lg ${each.undo ? 'bg-background' : 'border-bad bg-bad-soft'}`}
        >
          <p className="flex-1 py-1 wrap-anywhere">{each.text}</p>
          {each.undo && (
            <Button
              size="small"
              autoFocus
              onClick={() => {
                dismiss(each);
                each.undo?.();
              }}
            >
              Undo
            </Button>
          )}
          <Button look="quiet" size="icon" aria-label="Dismiss" onClick={() => dismiss(each)}>
            <X />
          </Button>
        </div>
      ))}
    </div>
  );
}
