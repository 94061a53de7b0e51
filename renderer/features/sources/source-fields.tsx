import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { SourceDraft } from '#shared/source-draft.ts';
import { DEFAULT_REDIRECT_PORT, redirectUrl } from '#shared/url.ts';
import { ChoiceField } from '../../ui/choice.tsx';
import { Field } from '../../ui/field.tsx';
import { inputTypeFor, RowsField } from './rows-field.tsx';

const TRANSPORTS = [
  { value: 'http', label: 'Streamable HTTP' },
  { value: 'sse', label: 'SSE' },
  { value: 'stdio', label: 'Local (stdio)' },
] as const;

const AUTH_KINDS = [
  { value: 'none', label: 'None' },
  { value: 'bearer', label: 'Bearer token' },
  { value: 'oauth', label: 'OAuth' },
] as const;

type TextField = {
  [Key in keyof SourceDraft]: string extends SourceDraft[Key] ? Key : never;
}[keyof SourceDraft];

const LESS_USED: readonly TextField[] = [
  'description',
  'cwd',
  'envAllowlist',
  'startupTimeoutMs',
  'clientMetadataUrl',
  'scope',
  'redirectPort',
];

interface Props {
  readonly draft: SourceDraft;
  readonly errorAt: (field: keyof SourceDraft) => string | undefined;
  readonly onChange: (fields: Partial<SourceDraft>) => void;
}

export function SourceFields({ draft, errorAt, onChange }: Props) {
  const [opened, setOpened] = useState<boolean>();
  const local = draft.transport === 'stdio';
  const usesOAuth = !local && draft.auth === 'oauth';
  const inUse = draft.headers.length > 0 || LESS_USED.some((field) => draft[field] !== '');
  const showMore = [...LESS_USED, 'headers' as const].some(errorAt) || (opened ?? inUse);

  const text = (field: TextField) => ({
    value: draft[field],
    error: errorAt(field),
    onChange: (value: string) => onChange({ [field]: value }),
  });
  const rows = (field: 'env' | 'headers') => ({
    rows: draft[field],
    error: errorAt(field),
    onChange: (changed: SourceDraft['env']) => onChange({ [field]: changed }),
  });
  const redirect = (
    <>
      Needed only if the provider has you register an app. Give it the redirect URL{' '}
      <code className="text-foreground select-all">
        {redirectUrl(draft.redirectPort.trim() || DEFAULT_REDIRECT_PORT)}
      </code>
    </>
  );

  return (
    <>
      <Field label="Name" {...text('name')} />
      <ChoiceField
        label="Transport"
        value={draft.transport}
        options={TRANSPORTS}
        onChange={(transport) => onChange({ transport })}
      />
      {local ? (
        <>
          <Field
            mono
            label="Command"
            placeholder="npx -y @modelcontextprotocol/server-filesystem ~/notes"
            hint="With its arguments. Quote any that has a space."
            {...text('command')}
          />
          <RowsField label="Environment" noun="variable" {...rows('env')} />
        </>
      ) : (
        <>
          <Field mono label="URL" placeholder="https://example.com/mcp" {...text('url')} />
          <ChoiceField
            label="Authentication"
            value={draft.auth}
            options={AUTH_KINDS}
            onChange={(auth) => onChange({ auth })}
          />
        </>
      )}
      {!local && draft.auth === 'bearer' && (
        <Field
          mono
          label="Token"
          type={inputTypeFor(draft.token)}
          hint="It goes to your keychain, never into the file."
          {...text('token')}
        />
      )}
      {usesOAuth && <Field mono label="Client id" hint={redirect} {...text('clientId')} />}
      {usesOAuth && (draft.clientId || draft.clientSecret) && (
        <Field
          mono
          label="Client secret"
          type={inputTypeFor(draft.clientSecret)}
          hint="If the provider gave you one."
          {...text('clientSecret')}
        />
      )}

      <button
        type="button"
        aria-expanded={showMore}
        className="flex items-center gap-1 self-start text-muted-foreground hover:text-foreground"
        onClick={() => setOpened(!showMore)}
      >
        <ChevronRight className={showMore ? 'rotate-90' : ''} />
        More options
      </button>
      {showMore && (
        <div className="contents" onInput={() => setOpened(true)}>
          <Field
            label="Description"
            hint="Tells the agent what this source is for."
            {...text('description')}
          />
          {local && <Field mono label="Working folder" {...text('cwd')} />}
          {local && (
            <Field
              mono
              label="Variables to pass on"
              placeholder="AWS_* GITHUB_TOKEN"
              hint="A server gets none of your own variables, beyond the basic ones, unless they are named here."
              {...text('envAllowlist')}
            />
          )}
          {!local && <RowsField label="Headers" noun="header" {...rows('headers')} />}
          {usesOAuth && (
            <Field
              mono
              label="Scopes"
              hint="Leave it empty to take what the server asks for."
              {...text('scope')}
            />
          )}
          {usesOAuth && <Field mono label="Client metadata URL" {...text('clientMetadataUrl')} />}
          {usesOAuth && <Field mono label="Redirect port" {...text('redirectPort')} />}
          <Field mono label="Startup timeout (ms)" placeholder="120000" {...text('startupTimeoutMs')} />
        </div>
      )}
    </>
  );
}
