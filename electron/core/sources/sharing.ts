// Whether two workspaces would start the same server from one definition.
import { canonical } from '#shared/json.ts';
import type { Definition } from '#shared/sources/definition.ts';
import type { SourceSpec } from '../config/merge.ts';
import { referencesOf } from '../config/secrets.ts';
import { type Environment, variable } from '../system/environment.ts';
import { digestOf } from '../system/files.ts';
import type { SourceContext } from './context.ts';
import { childEnvironment } from './launch/child-environment.ts';
import { BUILT_IN_NAMES } from './launch/filler.ts';

/** Names all that the files say about how a server is started. */
export function fingerprintOf({ definition, scope }: SourceSpec, project: string | undefined): string {
  const followsProject =
    scope.kind !== 'script' &&
    referencesOf(definition).some(({ name }) => name.startsWith('workspaceFolder'));
  const ofTheSourceAlone = {
    description: undefined,
    enabled: undefined,
    sensitive_tools: undefined,
    call_timeout_ms: undefined,
    lifecycle: undefined,
    idle_timeout_ms: undefined,
  };
  return digestOf(canonical([{ ...definition, ...ofTheSourceAlone }, followsProject ? project : undefined]));
}

/** Only the variables that the definition names count. The basic ones differ between any two terminals. */
export function resolvesAlike(definition: Definition, a: SourceContext, b: SourceContext): boolean {
  const valuesIn = ({ userHome, variables: { known } }: SourceContext) => {
    const referred = variablesOf(definition).map(({ name, fallback }) => {
      const value = variable(known, name);
      return value === undefined || value === '' ? (fallback ?? value) : value;
    });
    const { report } = childEnvironment(known, definition.env_allowlist ?? [], []);
    const passed = report
      .filter(({ reason }) => reason === 'allowlist')
      .map(({ name }) => [name, known[name]]);
    return canonical([userHome, referred, passed]);
  };
  return a.variables === b.variables || valuesIn(a) === valuesIn(b);
}

/** Whether a login shell could add something that `resolvesAlike` compares. */
export function needsLoginShell(definition: Definition, own: Environment): boolean {
  const names = [...variablesOf(definition).map(({ name }) => name), ...(definition.env_allowlist ?? [])];
  return names.some((name) => variable(own, name) === undefined);
}

function variablesOf(definition: Definition) {
  return referencesOf(definition).filter(
    ({ kind, name }) => kind === 'variable' && !BUILT_IN_NAMES.includes(name),
  );
}
