import { Ellipsis } from 'lucide-react';
import { useState } from 'react';
import type { Place, SourceDetail, SourceSummary } from '#shared/sources/source.ts';
import { act } from '../../base/api.ts';
import { go } from '../../base/navigation.ts';
import { Avatar } from '../../ui/avatar.tsx';
import { Button } from '../../ui/button.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Confirm } from '../../ui/overlays/dialog.tsx';
import { Menu } from '../../ui/overlays/menu.tsx';
import { Empty, PageBody, PageHeader, PageTitle } from '../../ui/page.tsx';
import { KeepOffer, NewerOffer } from '../install/offers.tsx';
import { Changes } from '../permissions/changes.tsx';
import { HeldRules } from '../permissions/held-rules.tsx';
import { LikelySafeOffer } from '../permissions/likely-safe.tsx';
import { SandboxPanel } from '../sandbox/sandbox-panel.tsx';
import { LifecycleLine } from '../sleep/lifecycle-line.tsx';
import { destinationWords, lastSegment, useSource } from '../workspace/store.ts';
import { actionsOn } from './actions.ts';
import { AuthPanel } from './auth-panel.tsx';
import { Diagnosis } from './diagnosis.tsx';
import { StatusWord } from './status.tsx';
import { signIn, useDetail } from './store.ts';
import { SourceTabs } from './tabs/source-tabs.tsx';

export function SourcePage({ slug }: { slug: string }) {
  const source = useSource(slug);
  if (source) return <Page source={source} />;
  return (
    <PageBody>
      <Empty>This source is no longer in your config.</Empty>
    </PageBody>
  );
}

function Page({ source }: { source: SourceSummary }) {
  const detail = useDetail(source);
  const { slug } = source;
  return (
    <>
      <Header source={source} detail={detail} />
      {detail && (
        <PageBody>
          <Provenance source={source} detail={detail} />
          <LifecycleLine source={source} />
          <Diagnosis source={source} detail={detail} />
          {detail.permissions.problem && (
            <Callout
              tone="bad"
              message="Its permissions cannot be read, so all of its tools are refused."
              detail={detail.permissions.problem.message}
              actions={
                <Button onClick={() => act('config.reveal', detail.permissions)}>Show the file</Button>
              }
            />
          )}
          {source.registered && <KeepOffer source={source} />}
          {detail.installed?.from === 'registry' && <NewerOffer slug={slug} installed={detail.installed} />}
          <SandboxPanel source={source} detail={detail} />
          <HeldRules slug={slug} held={detail.permissions.held} />
          <Changes slug={slug} changes={detail.changes} />
          <LikelySafeOffer source={source} />
          <AuthPanel source={source} auth={detail.auth} />
          <SourceTabs source={source} detail={detail} />
        </PageBody>
      )}
    </>
  );
}

function Header({ source, detail }: { source: SourceSummary; detail?: SourceDetail }) {
  const { slug, name, status, kind, registered } = source;
  const origin = detail?.origin;
  const [removing, setRemoving] = useState(false);
  const { edit, toggle, reconnect, lifecycle } = actionsOn(source);
  const items = [
    reconnect,
    lifecycle,
    reconnect &&
      (kind === 'http' || kind === 'sse') &&
      detail?.auth.kind === 'none' && { label: 'Sign in', onSelect: () => signIn(slug) },
    origin && { label: 'Show its file', onSelect: () => act('config.reveal', origin) },
    { label: 'Remove…', danger: true, onSelect: () => setRemoving(true) },
  ];
  const remove = () => {
    go({ page: 'chat' });
    act('sources.remove', { slug });
  };

  return (
    <PageHeader>
      <Avatar name={name} />
      <PageTitle>{name}</PageTitle>
      <StatusWord status={status} />
      <div hidden={kind === 'docs'} className="ml-auto flex gap-2">
        {edit && <Button onClick={edit.onSelect}>{edit.label}</Button>}
        {toggle && <Button onClick={toggle.onSelect}>{toggle.label}</Button>}
        <Menu items={items}>
          <Button aria-label="More">
            <Ellipsis />
          </Button>
        </Menu>
      </div>
      {removing && (
        <Confirm
          title={`Remove ${name}?`}
          description={
            registered
              ? 'It is stopped. The script that added it would have to ask again.'
              : `Its entry in ${detail ? destinationWords(detail.removedFrom) : 'the config'} is deleted, and so are its ${source.isBundle ? 'bundle, ' : ''}sign-in, secrets, permissions and guide.`
          }
          verb="Remove"
          onConfirm={remove}
          onClose={() => setRemoving(false)}
        />
      )}
    </PageHeader>
  );
}

function Provenance({ source, detail }: { source: SourceSummary; detail: SourceDetail }) {
  const { target, origin, overrides, replaces, description, server, installed } = detail;
  return (
    <div className="flex flex-col gap-1 text-xs wrap-anywhere text-muted-foreground">
      {description && <p className="text-sm text-foreground">{description}</p>}
      {(origin ?? source.registered) && (
        <p>
          {source.kind} ·{' '}
          {target && (
            <>
              <code>{target}</code> ·{' '}
            </>
          )}
          {origin ? (
            <>
              defined in <PlaceLink place={origin} />
            </>
          ) : (
            'added by a script'
          )}
        </p>
      )}
      {overrides.map((override) => (
        <p key={override.file}>
          <PlaceLink place={override} /> overrides <code>{override.fields.join(', ') || 'nothing'}</code>
        </p>
      ))}
      {replaces.map((place) => (
        <p key={place.file}>
          Replaces the definition in <PlaceLink place={place} />
        </p>
      ))}
      {installed && <p>Installed from {`${installed.name} ${installed.version}`.trim()}</p>}
      {server && (
        <p>
          {`${server.name} ${server.version}`.trim() || 'The server'} · protocol {server.revision}
        </p>
      )}
    </div>
  );
}

function PlaceLink({ place: { file, line } }: { place: Place }) {
  return (
    <>
      <button
        type="button"
        title={file}
        className="underline hover:text-foreground"
        onClick={() => act('config.reveal', { file })}
      >
        {lastSegment(file)}
      </button>
      , line {line}
    </>
  );
}
