// The commands, and their words.
import { Argument, Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { VERSION } from '#shared/api/socket.ts';
import { KNOWN_CLIENT_IDS, type KnownClient } from '#shared/clients/known.ts';
import type { Mode } from '#shared/protocol/tool.ts';
import { accept } from './commands/accept.ts';
import { ask, type AskOptions } from './commands/ask.ts';
import { call } from './commands/call.ts';
import { connect, disconnect } from './commands/connect.ts';
import { login, logout, setSecret } from './commands/credentials.ts';
import { exec } from './commands/exec.ts';
import { importSources } from './commands/import.ts';
import { browse, install, type InstallOptions } from './commands/install.ts';
import { mcp } from './commands/mcp.ts';
import { serve, type ServeOptions } from './commands/serve.ts';
import { add, type AddOptions, remove } from './commands/sources.ts';
import { status } from './commands/status.ts';
import { describe, search } from './commands/tools.ts';
import { HEADLESS_COMMAND, runHeadless } from './headless.ts';
import { type CommonOptions, exitCodeOf, type Invocation, invoke } from './invocation.ts';
import { errorJson } from './problems.ts';
import { printJson } from './terminal.ts';

const MODES: readonly Mode[] = ['explore', 'ask', 'execute'];

const program = new Command('tributary')
  .description('Connects an AI agent to your tools over MCP. With no command, opens the window.')
  .version(VERSION)
  .option('--project <dir>', "also use this project's sources")
  .option('--trust', "trust the project's definitions as they are now")
  .option('--json', 'print the result as JSON')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

const modeOption = () => new Option('--mode <mode>', 'what may run').choices(MODES).default('ask');

const clientArgument = () => new Argument('<client>').choices(KNOWN_CLIENT_IDS);

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('It must be a whole number from 0 to 65535.');
  return Number(text);
}

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

async function run(
  command: (invocation: Invocation) => Promise<number>,
  options?: CommonOptions,
): Promise<void> {
  process.exitCode = await invoke(
    program.args[0] ?? '',
    { ...program.opts<CommonOptions>(), ...options },
    command,
  );
}

program
  .command('add <name> <target...>')
  .usage('<name> [options] <url>  |  <name> [options] -- <command> [args...]')
  .description('add a source, by its URL or its command')
  .option('--header <name: value>', 'send this header; can be repeated', repeated)
  .option('--env <name=value>', 'set this variable; can be repeated', repeated)
  .option('--sandbox', 'confine it to the paths that it names')
  .addOption(new Option('--transport <transport>', 'how to reach it').choices(['http', 'sse', 'stdio']))
  .action((name: string, words: string[], options: AddOptions) =>
    run((invocation) => add(invocation, name, words, options)),
  );

program
  .command('browse [query...]')
  .description('search the published servers')
  .option('--limit <n>', 'how many to show', positive, 20)
  .action((words: string[], { limit }: { limit: number }) =>
    run((invocation) => browse(invocation, words.join(' '), limit)),
  );

program
  .command('install <name|file>')
  .description('install a published server, a server.json or a bundle')
  .option('--as <slug>', 'name the source')
  .option('--set <key=value>', 'give a variable, a header or an option; can be repeated', repeated)
  .option('--way <id>', 'choose among its packages and addresses')
  .option('--no-sandbox', 'let it run with all your files')
  .option('--yes', 'ask nothing')
  .option('--dry-run', 'only show what would be installed')
  .action((target: string, options: InstallOptions) =>
    run((invocation) => install(invocation, target, options)),
  );

program
  .command('remove <slug>')
  .description('remove a source, with its sign-in, secrets and permissions')
  .action((slug: string) => run((invocation) => remove(invocation, slug)));

program
  .command('mcp [slug...]')
  .description('connect these sources, or all, and list their tools')
  .option('--wake', 'also start those that are asleep, in place of listing them from the cache')
  .action((slugs: string[], { wake }: { wake?: boolean }) =>
    run((invocation) => mcp(invocation, slugs, wake)),
  );

program
  .command('describe <slug> <tool>')
  .description("show a tool's definition")
  .action((slug: string, tool: string) => run((invocation) => describe(invocation, slug, tool)));

program
  .command('call <slug> <tool> [json]')
  .description('call one tool; - reads the arguments from stdin')
  .option('--save <dir>', "write the result's images and files there")
  .action((slug: string, tool: string, args: string | undefined, { save }: { save?: string }) =>
    run((invocation) => call(invocation, { slug, tool, args, save })),
  );

program
  .command('ask <prompt>')
  .description('put one question to the agent')
  .addOption(modeOption())
  .option('--model <name>', 'use this entry of "models" in settings.json')
  .option('--source <slug>', 'use only this source; can be repeated', repeated)
  .option('--attach <file>', 'send this file along, or stdin for -; can be repeated', repeated)
  .option('--continue', 'go on with the latest chat')
  .action((prompt: string, options: AskOptions) => run((invocation) => ask(invocation, prompt, options)));

program
  .command('exec <code>')
  .description('run a script that calls tools; - reads it from stdin')
  .addOption(modeOption())
  .action((code: string, { mode }: { mode: Mode }) => run((invocation) => exec(invocation, code, mode)));

program
  .command('search <query>')
  .description('rank the tools')
  .option('--limit <n>', 'how many to show', positive, 10)
  .action((query: string, { limit }: { limit: number }) =>
    run((invocation) => search(invocation, query, limit)),
  );

program
  .command('login <slug>')
  .description('sign in to a source')
  .option('--no-browser', 'print the address instead of opening it')
  .action((slug: string, options: CommonOptions) => run((invocation) => login(invocation, slug), options));

program
  .command('logout <slug>')
  .description('sign out of a source')
  .action((slug: string) => run((invocation) => logout(invocation, slug)));

program
  .command('secret')
  .description("manage a source's secrets")
  .command('set <slug> <name>')
  .description('store a secret, read from stdin or a hidden prompt')
  .action((slug: string, name: string) => run((invocation) => setSecret(invocation, slug, name)));

program
  .command('accept <slug>')
  .description("show and accept a source's changed tools")
  .action((slug: string) => run((invocation) => accept(invocation, slug)));

program
  .command('import [file]')
  .description('import a file, or what other clients on this computer have')
  .option('--dry-run', 'only show what would be imported')
  .action((file: string | undefined, { dryRun = false }: { dryRun?: boolean }) =>
    run((invocation) => importSources(invocation, file, dryRun)),
  );

program
  .command('serve')
  .description('be the one MCP server of another client')
  .option('--client <name>', 'whose settings hold, and who is named when it asks', 'unnamed')
  .option('--source <slug>', 'offer only this source; can be repeated', repeated)
  .option('--http', 'listen on loopback, in place of stdio')
  .option('--port <n>', 'the port for --http', port)
  .action(async (own: ServeOptions) => {
    const options = { ...program.opts<CommonOptions>(), ...own };
    process.exitCode = await exitCodeOf(options.json ?? false, (signal) => serve(options, signal));
  });

program
  .command('connect')
  .addArgument(clientArgument())
  .description("write the gateway into that client's config")
  .option('--move', 'also move its own servers here')
  .action((client: KnownClient, { move = false }: { move?: boolean }) =>
    run((invocation) => connect(invocation, client, move)),
  );

program
  .command('disconnect')
  .addArgument(clientArgument())
  .description("take the gateway out of that client's config, and put its servers back")
  .action((client: KnownClient) => run((invocation) => disconnect(invocation, client)));

program.command(HEADLESS_COMMAND, { hidden: true }).action(async () => {
  process.exitCode = await exitCodeOf(false, runHeadless);
});

program
  .command('status')
  .description('say which process holds the core, and who is attached')
  .action(async () => {
    const { json = false } = program.opts<CommonOptions>();
    process.exitCode = await exitCodeOf(json, (signal) => status(json, signal));
  });

export async function runProgram(): Promise<void> {
  try {
    await program.parseAsync(process.argv, { from: 'node' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    const message =
      error.code === 'commander.help' ? 'A command is missing.' : error.message.replace(/^error: /, '');
    if (error.exitCode !== 0 && process.argv.includes('--json'))
      printJson({ error: errorJson({ code: 'usage', message }) });
  }
}
