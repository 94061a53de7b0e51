import type { SourceDraft } from '#shared/source-draft.ts';
import { DEFAULT_REDIRECT_PORT, redirectUrl } from '#shared/url.ts';
import { ChoiceField } from '../../ui/choice.tsx';
import { Field } from '../../ui/field.tsx';
import { inputTypeFor } from './rows-field.tsx';

const COMMON = [
  { value: 'none', label: 'None' },
  { value: 'bearer', label: 'Bearer token' },
] as const;
const FOR_SERVERS = [...COMMON, { value: 'oauth', label: 'OAuth' }] as const;
const FOR_APIS = [
  ...COMMON,
  { value: 'header', label: 'Key in a header' },
  { value: 'query', label: 'Key in the query' },
  { value: 'basic', label: 'Basic' },
] as const;

const LABELS: Partial<Record<SourceDraft['auth'], { name?: string; example?: string; secret: string }>> = {
  bearer: { secret: 'Token' },
  header: { name: 'Header', example: 'X-Api-Key', secret: 'Key' },
  query: { name: 'Parameter', example: 'api_key', secret: 'Key' },
  basic: { name: 'User name', secret: 'Password' },
};

export type TextField = {
  [Key in keyof SourceDraft]: string extends SourceDraft[Key] ? Key : never;
}[keyof SourceDraft];

export function authOptions(
  kind: SourceDraft['kind'],
): readonly { value: SourceDraft['auth']; label: string }[] {
  return kind === 'api' ? FOR_APIS : FOR_SERVERS;
}

interface Props {
  readonly draft: SourceDraft;
  readonly text: (field: TextField) => {
    value: string;
    error: string | undefined;
    onChange: (value: string) => void;
  };
  readonly onChange: (fields: Partial<SourceDraft>) => void;
}

export function CredentialFields({ draft, text, onChange }: Props) {
  const { auth, kind, token, clientId, clientSecret, redirectPort } = draft;
  const labels = LABELS[auth];
  const redirect = (
    <>
      Needed only if the provider has you register an app. Give it the redirect URL{' '}
      <code className="text-foreground select-all">
        {redirectUrl(redirectPort.trim() || DEFAULT_REDIRECT_PORT)}
      </code>
    </>
  );
  return (
    <>
      <ChoiceField
        label="Authentication"
        value={auth}
        options={authOptions(kind)}
        onChange={(chosen) => onChange({ auth: chosen })}
      />
      {labels && (
        <div className="flex gap-3">
          {labels.name && (
            <Field mono label={labels.name} placeholder={labels.example} {...text('keyName')} />
          )}
          <Field
            mono
            label={labels.secret}
            type={inputTypeFor(token)}
            hint="It goes to your keychain, not into the file."
            {...text('token')}
          />
        </div>
      )}
      {auth === 'oauth' && <Field mono label="Client id" hint={redirect} {...text('clientId')} />}
      {auth === 'oauth' && (clientId || clientSecret) && (
        <Field
          mono
          label="Client secret"
          type={inputTypeFor(clientSecret)}
          hint="If the provider gave you one."
          {...text('clientSecret')}
        />
      )}
    </>
  );
}
