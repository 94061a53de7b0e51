import { type ReactNode, useState } from 'react';
import { explain } from '#shared/failure.ts';
import { act, request, useTask } from '../../base/api.ts';
import { go } from '../../base/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { ChoiceField } from '../../ui/forms/choice.tsx';
import { Checkbox, Note } from '../../ui/forms/field.tsx';
import { PageBody, PageHeader, PageTitle } from '../../ui/page.tsx';
import { InstructionsSection } from '../guidance/instructions-section.tsx';
import { SleepSetting } from '../sleep/sleep-setting.tsx';
import { SearchSection } from '../search/search-section.tsx';
import { ModelSection } from './model-section.tsx';
import { usePreferences } from './store.ts';

const THEMES = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
] as const;

const SIGN_IN_PLACES = [
  { value: 'popup', label: 'A popup' },
  { value: 'browser', label: 'My browser' },
] as const;

export function SettingsPage() {
  const { theme, signInWith, keepRunning } = usePreferences();
  return (
    <>
      <PageHeader>
        <PageTitle>Settings</PageTitle>
      </PageHeader>
      <PageBody>
        <Section title="Model">
          <ModelSection />
        </Section>
        <Section title="Standing instructions">
          <InstructionsSection />
        </Section>
        <Section title="Skills">
          <div className="flex flex-col items-start gap-1.5">
            <Button onClick={() => go({ page: 'skills' })}>See the skills</Button>
            <Note hint="They come from your folders, the project and your sources. Each can be switched off." />
          </div>
        </Section>
        <Section title="Sources">
          <SleepSetting />
        </Section>
        <Section title="Search">
          <SearchSection />
        </Section>
        <Section title="Window">
          <ChoiceField
            label="Theme"
            value={theme}
            options={THEMES}
            onChange={(value) => act('preferences.set', { theme: value })}
          />
          <div className="flex flex-col gap-1.5">
            <ChoiceField
              label="Sign in with"
              value={signInWith}
              options={SIGN_IN_PLACES}
              onChange={(value) => act('preferences.set', { signInWith: value })}
            />
            <Note hint="Your browser has your saved passwords and passkeys, and some providers accept nothing else." />
          </div>
          {!navigator.userAgent.includes('Macintosh') && (
            <div className="flex flex-col gap-1.5">
              <Checkbox
                label="Keep running when the window is closed"
                checked={keepRunning}
                onChange={(value) => act('preferences.set', { keepRunning: value })}
              />
              <Note hint="Otherwise it stays only while a chat is answering or a command or a client is attached." />
            </div>
          )}
        </Section>
        <Section title="Command line">
          <Launcher />
        </Section>
      </PageBody>
    </>
  );
}

function Launcher() {
  const task = useTask();
  const [outcome, setOutcome] = useState<string>();
  const install = async () => {
    const { file, isOnPath } = await request('launcher.install');
    setOutcome(
      `It is in ${file}.${isOnPath ? '' : ' If your terminal does not find it, add that folder to your PATH.'}`,
    );
  };
  return (
    <div className="flex flex-col items-start gap-1.5">
      <Button busy={task.busy} onClick={() => task.run(install)}>
        Install the tributary command
      </Button>
      <Note
        error={task.problem && explain(task.problem)}
        hint={outcome ?? 'It uses the servers, sign-ins and chats of this app.'}
      />
    </div>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section
      aria-label={title}
      className="mx-auto flex w-full max-w-xl flex-col gap-4 pt-2 pb-6 not-last:border-b"
    >
      <h2 className="text-base font-semibold">{title}</h2>
      {children}
    </section>
  );
}
