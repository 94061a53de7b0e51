import { X } from 'lucide-react';
import { create } from 'zustand';
import { Button } from './button.tsx';

const useToasts = create<{ texts: readonly string[] }>(() => ({ texts: [] }));

/** For a failure that has no place of its own on the screen. It stays until it is dismissed. */
export function toast(text: string): void {
  useToasts.setState(({ texts }) => ({ texts: [...new Set([...texts, text])].slice(-3) }));
}

export function Toasts() {
  const { texts } = useToasts();
  return (
    <div className="fixed top-14 right-4 z-10 flex w-96 flex-col gap-2">
      {texts.map((text) => (
        <div
          key={text}
          role="alert"
          className="flex items-start gap-2 rounded-lg border border-bad bg-bad-soft py-2 pr-2 pl-3.5 shadow-lg"
        >
          <p className="flex-1 py-1 wrap-anywhere">{text}</p>
          <Button
            look="quiet"
            size="icon"
            aria-label="Dismiss"
            onClick={() => {
              useToasts.setState({ texts: texts.filter((other) => other !== text) });
            }}
          >
            <X />
          </Button>
        </div>
      ))}
    </div>
  );
}
