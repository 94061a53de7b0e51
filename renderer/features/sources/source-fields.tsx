import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { SourceDraft } from '#shared/source-draft.ts';
import { report, request } from '../../app/api.ts';
import { Button } from '../../ui/button.tsx';
import { ChoiceField } from '../../ui/choice.tsx';
import { Checkbox, Field } from '../../ui/field.tsx';
import { lastSegment } from '../workspace/store.ts';
import { authOptions, CredentialFields, type TextField } from './credential-fields.tsx';
import { RowsField } from './rows-field.tsx';

const KINDS = [
  { value: 'http', label: 'Streamable HTTP' },
  { value: 'sse', label: 'SSE' },
  { value: 'stdio', label: 'Local (stdio)' },
  { value: 'folder', label: 'Folder' },
  { value: 'api', label: 'REST API' },
] as const;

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
  const { kind } = draft;
  const local = kind === 'stdio';
  const remote = !local && kind !== 'folder';
  const usesOAuth = remote && draft.auth === 'oauth';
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
  const setKind = (chosen: SourceDraft['kind']) =>
    onChange({
      kind: chosen,
      ...(!authOptions(chosen).some(({ value }) => value === draft.auth) && { auth: 'none' }),
    });
  const chooser = (field: 'folder' | 'openapi', title: string) => {
    const choose = async () => {
      const path = await request('dialog.choose', { kind: field === 'folder' ? 'folder' : 'file', title });
      if (path)
        onChange({ [field]: path, ...(field === 'folder' && !draft.name && { name: lastSegment(path) }) });
    };
    return (
      <Button className="mt-6" onClick={() => void choose().catch(report)}>
        Choose…
      </Button>
    );
  };

  return (
    <>
      <Field label="Name" {...text('name')} />
      <ChoiceField label="Type" value={kind} options={KINDS} onChange={setKind} />
      {local && (
        <>
          <Field
            mono
            label="Command"
            placeholder="npx -y @modelcontextprotocol/server-memory"
            hint="With its arguments. Quote any that has a space."
            {...text('command')}
          />
          <RowsField label="Environment" noun="variable" {...rows('env')} />
        </>
      )}
      {kind === 'folder' && (
        <>
          <div className="flex gap-2">
            <Field
              mono
              label="Path"
              placeholder="~/notes"
              hint="The agent can read all that is in it, and nothing outside it."
              {...text('folder')}
            />
            {chooser('folder', 'Choose a folder')}
          </div>
          <Checkbox
            label="Let the agent write and edit files"
            checked={draft.writable}
            onChange={(writable) => onChange({ writable })}
          />
        </>
      )}
      {remote && (
        <Field
          mono
          label={kind === 'api' ? 'Base URL' : 'URL'}
          placeholder={kind === 'api' ? 'https://api.example.com/v1' : 'https://example.com/mcp'}
          {...text('url')}
        />
      )}
      {kind === 'api' && (
        <div className="flex gap-2">
          <Field
            mono
            label="OpenAPI document"
            placeholder="A URL or a file"
            hint="Optional. With one, each operation is a tool of its own."
            {...text('openapi')}
          />
          {chooser('openapi', 'Choose an OpenAPI document')}
        </div>
      )}
      {remote && <CredentialFields draft={draft} text={text} onChange={onChange} />}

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
          {remote && <RowsField label="Headers" noun="header" {...rows('headers')} />}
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
