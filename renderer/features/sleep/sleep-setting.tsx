import { act } from '../../base/api.ts';
import { Checkbox, Note } from '../../ui/forms/field.tsx';
import { useWorkspace } from '../workspace/store.ts';

export function SleepSetting() {
  const sleeps = useWorkspace(({ lifecycle }) => lifecycle === 'on_demand');
  return (
    <div className="flex flex-col gap-1.5">
      <Checkbox
        label="Let sources sleep when they are idle"
        checked={sleeps}
        onChange={(value) => act('sources.setLifecycle', { lifecycle: value ? 'on_demand' : 'always' })}
      />
      <Note hint="Each starts when it is needed. A server forgets what it held only in memory, so choose Keep running on the page of one that must not." />
    </div>
  );
}
