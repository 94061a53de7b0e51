import { DEFAULT_IDLE_TIMEOUT_MS } from '#shared/limits.ts';
import { ChoiceField } from '../../ui/forms/choice.tsx';
import { Field } from '../../ui/forms/field.tsx';
import { useWorkspace } from '../workspace/store.ts';
import { bindings, type FormProps } from './bindings.ts';

const LIFECYCLES = [
  { value: 'default', label: 'Default', title: 'As in Settings' },
  { value: 'always', label: 'Always' },
  { value: 'on_demand', label: 'When needed' },
] as const;

export function LifecycleFields(props: FormProps) {
  const { draft, onChange } = props;
  const usual = useWorkspace(({ lifecycle }) => lifecycle);
  const sleeps = (draft.lifecycle === 'default' ? usual : draft.lifecycle) === 'on_demand';
  return (
    <div className="grid grid-cols-2 items-start gap-3">
      <ChoiceField
        label="Runs"
        value={draft.lifecycle}
        options={LIFECYCLES}
        onChange={(lifecycle) => onChange({ lifecycle })}
      />
      {(sleeps || draft.idleTimeoutMs !== '') && (
        <Field
          mono
          label="Idle timeout (ms)"
          placeholder={String(DEFAULT_IDLE_TIMEOUT_MS)}
          hint="How long it may go unused before it sleeps."
          {...bindings(props).text('idleTimeoutMs')}
        />
      )}
    </div>
  );
}
