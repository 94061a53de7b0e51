import { resolve } from 'node:path';
import { ignore } from '#shared/abort.ts';
import type { Hello } from '#shared/api/contract.ts';
import { CLIENT_NAME } from '#shared/clients/known.ts';
import { Failure } from '#shared/failure.ts';
import { Line } from '../../gateway/line.ts';
import { attachOrStart } from '../headless.ts';
import type { CommonOptions } from '../invocation.ts';
import { note, print, printJson } from '../terminal.ts';

export interface ServeOptions extends CommonOptions {
  readonly client: string;
  readonly source?: string[];
  readonly http?: boolean;
  readonly port?: number;
}

/** Any sooner, V8 would not take the compiled code that it has cached, since that was made under other flags. */
const SETTLED_MS = 1000;

export async function serve(options: ServeOptions, signal: AbortSignal): Promise<number> {
  const { client: name, source: only, project, port, json } = options;
  checkUsage(options);
  if (name === 'gemini') unsetEmptyVariables();
  const hello: Hello = { role: 'client', name, only, project: project && resolve(project), attended: false };
  setTimeout(staySmall, SETTLED_MS).unref();
  const line = new Line(() => attachOrStart(hello, signal));
  try {
    // The core answers, or starts, while the protocol's server loads.
    const greeted = line.ask('gateway.greeting');
    greeted.then(({ warning }) => warning && note(`Warning: ${warning}`), ignore);
    const { Rounds } = await import('../../gateway/questions.ts');
    const gateway = async () => ({ line, rounds: new Rounds(), greeting: await greeted });
    if (options.http) {
      const { overHttp } = await import('../../gateway/http.ts');
      const onListening = (url: string, token: string) =>
        json ? printJson({ url, token }) : print(`Address: ${url}\nAuthorization: Bearer ${token}`);
      const token = process.env.TRIBUTARY_GATEWAY_TOKEN?.trim() ?? '';
      await overHttp(await gateway(), { port, token, onListening, signal });
    } else {
      const { overStdio } = await import('../../gateway/stdio.ts');
      await overStdio(await gateway(), signal);
    }
    return 0;
  } finally {
    await line.close();
  }
}

/** There is one of these for each client, and it mostly waits. V8 would let it grow by some 15 MB for speed. */
function staySmall(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1');
}

/** Gemini CLI gives '' for a variable that its entry names and it lacks, which would hide the login shell's value. */
function unsetEmptyVariables(): void {
  for (const [name, value] of Object.entries(process.env))
    if (value === '') Reflect.deleteProperty(process.env, name);
}

function checkUsage({ client, trust, http, port }: ServeOptions): void {
  const faults = [
    !CLIENT_NAME.test(client) &&
      "A client's name has at most 64 letters, digits, spaces, dots, dashes and underscores.",
    trust && 'A client cannot trust a project. Do that with another command, or in the window.',
    port !== undefined && !http && '--port needs --http.',
  ];
  const message = faults.find((fault) => typeof fault === 'string');
  if (message) throw new Failure({ code: 'usage', message });
}
