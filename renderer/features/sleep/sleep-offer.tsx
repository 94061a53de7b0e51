import { isReady } from '#shared/sources/status.ts';
import { act, report, request } from '../../base/api.ts';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { usePreferences } from '../settings/store.ts';
import { useWorkspace } from '../workspace/store.ts';

const MANY = 5;

/** For someone who runs many local servers and has not said how. It stays until they have answered. */
export function SleepOffer() {
  const offered = usePreferences(({ sleepOffered }) => sleepOffered);
  const running = useWorkspace(
    ({ sources }) =>
      sources.filter(
        ({ kind, status, lifecycle, idleMs }) =>
          kind === 'stdio' && isReady(status) && lifecycle === undefined && idleMs === undefined,
      ).length,
  );
  if (offered || running < MANY) return null;

  const settle = () => act('preferences.set', { sleepOffered: true });
  const accept = () => void request('sources.setLifecycle', { lifecycle: 'on_demand' }).then(settle, report);
  return (
    <Callout
      tone="plain"
      message={`${running} local servers are running all the time`}
      detail="To save memory, your sources can sleep after ten idle minutes and start again when they are needed. A server forgets what it has not saved, so you can keep any one running from its page."
      actions={
        <>
          <Button look="quiet" onClick={settle}>
            No, thanks
          </Button>
          <Button onClick={accept}>Let them sleep</Button>
        </>
      }
    />
  );
}
