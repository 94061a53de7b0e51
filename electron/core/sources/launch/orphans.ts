// If a core is killed, its servers and their sandboxes' sockets outlive it. Each is on record, so that the next core
// can clear it away.
import { readdir, readFile, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { ignore } from '#shared/abort.ts';
import { writeText } from '../../system/files.ts';
import { endTree, type Identity, identitySchema, stillRunning } from '../../system/processes.ts';

const recordSchema = z.union([
  z.object({ owner: identitySchema, group: z.number(), members: z.array(identitySchema) }),
  z.object({ owner: identitySchema, socket: z.string() }),
]);

export interface Ledger {
  record(group: number, members: readonly Identity[]): Promise<void>;
  forget(group: number): Promise<void>;
  /** For a socket that is alone in a temporary folder. Gives the function that removes the two, and the record. */
  recordSocket(socket: string): Promise<() => Promise<void>>;
}

/** A record that cannot be written must not keep a server from running. */
export function createLedger(home: string, self: () => Promise<Identity>): Ledger {
  const fileOf = (name: number | string) => join(folderOf(home), `${process.pid}-${name}.json`);
  const write = (name: number | string, fields: object) =>
    self()
      .then((owner) => {
        writeText(fileOf(name), JSON.stringify(recordSchema.parse({ owner, ...fields })), { fsync: false });
      })
      .catch(ignore);
  const forget = (name: number | string) => rm(fileOf(name), { force: true }).catch(ignore);
  return {
    record: (group, members) => write(group, { group, members }),
    forget,
    async recordSocket(socket) {
      const name = basename(dirname(socket));
      await write(name, { socket });
      return () => removeSocket(socket).then(() => forget(name));
    },
  };
}

/** Ends what dead owners left behind, and nothing that merely has the same process id. */
export async function endOrphans(home: string): Promise<void> {
  const names = await readdir(folderOf(home)).catch(() => []);
  const files = names.filter((name) => name.endsWith('.json')).map((name) => join(folderOf(home), name));
  await Promise.allSettled(
    files.map(async (file) => {
      const record = recordSchema.parse(JSON.parse(await readFile(file, 'utf8')));
      if ((await stillRunning([record.owner])).length > 0) return;
      await ('socket' in record ? removeSocket(record.socket) : endGroup(record.group, record.members));
      await rm(file, { force: true });
    }),
  );
}

async function endGroup(group: number, members: readonly Identity[]): Promise<void> {
  const survivors = await stillRunning(members);
  // A group's id cannot be reused while a member lives, so one known member vouches for the rest.
  await endTree(survivors, survivors.some((survivor) => survivor.group === group) ? group : undefined);
}

/** A folder that holds anything else is no longer ours, and stays. */
async function removeSocket(socket: string): Promise<void> {
  await rm(socket, { force: true }).catch(ignore);
  await rmdir(dirname(socket)).catch(ignore);
}

function folderOf(home: string): string {
  return join(home, 'run');
}
