import { Check } from 'lucide-react';

interface Props {
  readonly ids: readonly string[];
  /** What is in the Model field. Until it names a model, it narrows the list. */
  readonly typed: string;
  readonly onChoose: (id: string) => void;
}

export function ModelList({ ids, typed, onChoose }: Props) {
  const filter = ids.includes(typed) ? '' : typed.toLowerCase();
  return (
    <ul aria-label="Models" className="-mt-2 max-h-52 overflow-y-auto rounded-lg border p-1 empty:hidden">
      {ids
        .filter((id) => id.toLowerCase().includes(filter))
        .map((id) => (
          <li key={id}>
            <button
              type="button"
              aria-pressed={id === typed}
              className="flex w-full items-center justify-between rounded-md px-2 py-1.5 text-left hover:bg-muted aria-pressed:font-medium"
              onClick={() => onChoose(id)}
            >
              {id}
              {id === typed && <Check className="text-primary" />}
            </button>
          </li>
        ))}
    </ul>
  );
}
