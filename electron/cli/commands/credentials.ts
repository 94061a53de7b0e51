import { Failure, toProblem } from '#shared/failure.ts';
import { readStdin } from '../input.ts';
import type { Invocation } from '../invocation.ts';
import { withHint } from '../problems.ts';
import { askSecret, isTyped, note, printJson } from '../terminal.ts';

export async function login({ request, json }: Invocation, given: string): Promise<number> {
  const { slug, name } = await request('sources.find', { slug: given });
  const { status } = await request('sources.signIn', { slug })
    .then(() => request('sources.connect', { slug }))
    .catch((error: unknown) => {
      const problem = toProblem(error);
      throw new Failure(problem.remedy === 'sign_in' ? problem : withHint(problem, slug));
    });
  const { auth } = await request('sources.detail', { slug });
  for (const repair of auth.kind === 'oauth' ? auth.repairs : []) note(`Warning: ${repair}`);
  if (json) printJson({ slug, status });
  else note(`Signed in to ${name}.`);
  return 0;
}

export async function logout({ request, json }: Invocation, given: string): Promise<number> {
  const { slug, name } = await request('sources.find', { slug: given });
  const { wasSignedIn, warning } = await request('sources.signOut', { slug });
  if (json) printJson({ slug, wasSignedIn, warnings: warning ? [warning] : [] });
  else note(warning ?? `${wasSignedIn ? 'Signed out of' : 'You were not signed in to'} ${name}.`);
  return 0;
}

export async function setSecret(
  { request, json, signal }: Invocation,
  given: string,
  name: string,
): Promise<number> {
  if (!/^[\w.()-]+$/.test(name)) {
    throw new Failure({
      code: 'usage',
      message: "A secret's name is made of letters, digits, dots, dashes and underscores.",
    });
  }
  const { slug, name: sourceName } = await request('sources.find', { slug: given });
  const value = await readSecret(name, signal);
  const { isUsed, file } = await request('sources.setSecret', { slug, name, value }).catch(
    (error: unknown) => {
      throw new Failure(withHint(toProblem(error), slug));
    },
  );

  if (json) printJson({ slug, name });
  else note(`Stored ${name} for ${sourceName}.`);
  if (!isUsed) note(`Nothing uses it yet. Refer to it as \${secret:${name}} in ${file ?? 'its definition'}.`);
  return 0;
}

async function readSecret(name: string, signal: AbortSignal): Promise<string> {
  // The line break is the one that `echo` or an editor added.
  if (!isTyped) return (await readStdin(signal)).replace(/\r?\n$/, '');
  return askSecret(`${name}:`, signal);
}
