import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { canonical } from '#shared/json.ts';
import { BLANK_DRAFT } from '#shared/sources/blank-draft.ts';
import { Field } from '../../ui/forms/field.tsx';
import { bindings, type FormProps } from './bindings.ts';
import { LifecycleFields } from './lifecycle-fields.tsx';
import { inputTypeFor, RowsField } from './rows-field.tsx';
import { SIGN_IN_FIELDS, SignInFields } from './sign-in-fields.tsx';

const FIELDS = [
  'description',
  'cwd',
  'envAllowlist',
  'headers',
  'query',
  'certificate',
  'passphrase',
  'startupTimeoutMs',
  'callTimeoutMs',
  'lifecycle',
  'idleTimeoutMs',
  ...SIGN_IN_FIELDS,
] as const;

/** Open by itself while one of its fields is in use or at fault, so that nothing is saved unseen. */
export function MoreOptions(props: FormProps) {
  const { draft, errorAt } = props;
  const [opened, setOpened] = useState<boolean>();
  const { text, rows } = bindings(props);
  const local = draft.kind === 'stdio';
  const remote = !local && draft.kind !== 'folder';
  const inUse = FIELDS.some((field) => canonical(draft[field]) !== canonical(BLANK_DRAFT[field]));
  const shown = FIELDS.some(errorAt) || (opened ?? inUse);
  const stayOpen = () => setOpened(true);

  return (
    <>
      <button
        type="button"
        aria-expanded={shown}
        className="flex items-center gap-1 self-start text-muted-foreground hover:text-foreground"
        onClick={() => setOpened(!shown)}
      >
        <ChevronRight className={shown ? 'rotate-90' : ''} />
        More options
      </button>
      {shown && (
        <div className="contents" onFocus={stayOpen}>
          {remote && draft.auth === 'oauth' && <SignInFields {...props} />}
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
          {draft.kind === 'api' && <RowsField label="Query" noun="query parameter" {...rows('query')} />}
          {remote && (
            <Field
              mono
              label="Client certificate"
              hint="Only if the server asks for one: a PEM or PKCS #12 file."
              {...text('certificate')}
            />
          )}
          {remote && draft.certificate && (
            <div className="flex gap-3">
              <Field
                mono
                label="Key file"
                hint="If the key has a file of its own."
                {...text('certificateKey')}
              />
              <Field mono label="Passphrase" type={inputTypeFor(draft.passphrase)} {...text('passphrase')} />
            </div>
          )}
          <div className="flex gap-3">
            <Field mono label="Startup timeout (ms)" placeholder="120000" {...text('startupTimeoutMs')} />
            <Field
              mono
              label="Call timeout (ms)"
              hint="How long a call may be silent."
              {...text('callTimeoutMs')}
            />
          </div>
          <LifecycleFields {...props} />
        </div>
      )}
    </>
  );
}
