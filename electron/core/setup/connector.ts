// Writes the gateway into other clients' files, moves their servers here, and undoes both.
import { join } from 'node:path';
import { z } from 'zod';
import type { ClientFileView } from '#shared/clients/client.ts';
import { KNOWN_CLIENT_IDS, type KnownClient, labelOf } from '#shared/clients/known.ts';
import { Failure, toProblem } from '#shared/failure.ts';
import { parsedOr } from '#shared/json.ts';
import { startOfSelf } from '../../platform/self.ts';
import type { ClientEdit, Inspection } from '../config/client-files/client-file.ts';
import { fileOf, type Wish } from '../config/client-files/entries.ts';
import { editClients } from '../config/edit.ts';
import { referencesOf } from '../config/secrets.ts';
import type { SourceContext } from '../sources/context.ts';
import { BUILT_IN_NAMES } from '../sources/launch/filler.ts';
import { readText, withLock, writeText } from '../system/files.ts';
import type { createImporter } from './importer.ts';

/** In the keychain, since the entries hold the keys that moving has taken out of the client's file. */
const KEPT = 'moved';
const keptSchema = z.record(z.string(), z.string());
/** What connecting has done, beside adding the entry. It holds no secret. */
const recordSchema = z.object({
  madeWrapper: z.boolean().default(false),
  moved: z.array(z.string()).default([]),
});

interface Jobs {
  readonly inspectClientFile: (client: KnownClient, wish: Wish) => Promise<Inspection>;
  readonly editClientFile: (client: KnownClient, wish: Wish, edit: ClientEdit) => Promise<string[]>;
}

export function createConnector(
  { config, keychain, variables, userHome }: SourceContext,
  importer: ReturnType<typeof createImporter>,
  { inspectClientFile, editClientFile }: Jobs,
  commandLine: string,
) {
  const { home } = config;
  const drawerOf = (client: KnownClient) => keychain.refusing().drawer(`client ${client}`);
  const recordFile = (client: KnownClient) => join(home, 'clients', `${client}.json`);
  const recordOf = (client: KnownClient) =>
    recordSchema.safeParse(parsedOr(readText(recordFile(client)) ?? '', {})).data ?? recordSchema.parse({});
  const record = (client: KnownClient, change: Partial<z.infer<typeof recordSchema>>) =>
    writeText(recordFile(client), JSON.stringify({ ...recordOf(client), ...change }));

  async function wish(): Promise<Wish> {
    const start = startOfSelf(commandLine, []);
    const named = config.current.sources
      .filter(({ scope }) => scope.kind === 'home')
      .flatMap(({ definition }) => [
        ...referencesOf(definition).flatMap(({ kind, name }) => (kind === 'variable' ? name : [])),
        ...(definition.env_allowlist ?? []),
      ]);
    return {
      platform: process.platform,
      userHome,
      env: await variables.whole(),
      start: { ...start, env: { ...start.env, TRIBUTARY_HOME: home } },
      variables: named.filter((name) => /^\w+$/.test(name) && !BUILT_IN_NAMES.includes(name)),
    };
  }

  /** Each server is a source, and its entry is in the keychain, before it leaves the client's file. */
  async function move(client: KnownClient) {
    const { movable, staying } = await inspectClientFile(client, await wish());
    const stayed = [...staying];
    const [servers, slugs]: [Record<string, string>, string[]] = [{}, []];
    for (const server of movable) {
      const { candidates, warnings } = await importer.plan({ found: [server], warnings: [] });
      stayed.push(
        ...warnings.map(() => `${labelOf(client)}: "${server.name}" needs a value that only it has.`),
      );
      const twin = config.current.sources.find(({ name }) => name === candidates[0]?.sameAs);
      const isOutOfReach = twin && (twin.scope.kind !== 'home' || twin.definition.enabled === false);
      if (isOutOfReach)
        stayed.push(`"${server.name}" is here already, but is disabled or only in a project.`);
      if (warnings.length > 0 || isOutOfReach) continue;
      if (!twin) await importer.apply(candidates);
      servers[server.name] = server.written;
      slugs.push(twin?.slug ?? candidates[0]?.slug ?? '');
    }
    if (slugs.length === 0) return { moved: [], stayed };

    const drawer = drawerOf(client);
    const kept = { ...(await drawer.get(KEPT, keptSchema)), ...servers };
    await drawer.set(KEPT, kept);
    record(client, { moved: Object.keys(kept) });
    await editClients(config, [client], (settings) =>
      settings.sources ? { ...settings, sources: [...new Set([...settings.sources, ...slugs])] } : settings,
    );
    const moved = await editClientFile(client, await wish(), { kind: 'take', servers });
    // The new sources may refer to variables that the client has to pass on.
    await editClientFile(client, await wish(), { kind: 'connect' });
    return { moved, stayed: [...new Set(stayed)] };
  }

  async function keptOf(client: KnownClient): Promise<Record<string, string>> {
    if (recordOf(client).moved.length === 0) return {};
    const absence = await drawerOf(client).absence();
    if (!absence) return (await drawerOf(client).get(KEPT, keptSchema)) ?? {};
    const message = `The servers that were moved from ${labelOf(client)} are in the keyring, which cannot be reached.`;
    throw new Failure({ ...absence, message });
  }

  return {
    async files(): Promise<ClientFileView[]> {
      const wished = await wish();
      const views = KNOWN_CLIENT_IDS.map(async (client) => {
        const common = { client, moved: recordOf(client).moved };
        try {
          const { file, state, movable } = await inspectClientFile(client, wished);
          return { ...common, file, state, movable: movable.map(({ name }) => name) };
        } catch (error) {
          const file = fileOf(client, wished);
          return { ...common, file, state: 'apart' as const, movable: [], problem: toProblem(error) };
        }
      });
      return Promise.all(views);
    },

    connect: (client: KnownClient, moves: boolean) =>
      withLock(home, 'clients', async () => {
        const { file, hasWrapper, movable } = await inspectClientFile(client, await wish());
        if (moves && movable.length > 0) await keychain.refusing().checkUsable();
        await editClientFile(client, await wish(), { kind: 'connect' });
        if (!hasWrapper) record(client, { madeWrapper: true });
        return { file, ...(moves ? await move(client) : { moved: [], stayed: [] }) };
      }),

    /** The servers that it puts back stay sources here too. */
    disconnect: (client: KnownClient) =>
      withLock(home, 'clients', async () => {
        const { madeWrapper: dropsWrapper, moved } = recordOf(client);
        const edit = { kind: 'disconnect', restore: await keptOf(client), dropsWrapper } as const;
        const restored = await editClientFile(client, await wish(), edit);
        if (moved.length > 0) await drawerOf(client).empty();
        if (moved.length > 0 || dropsWrapper) record(client, { madeWrapper: false, moved: [] });
        return { file: fileOf(client, await wish()), restored };
      }),
  };
}
