import { compact } from '#shared/json.ts';
import { MAX_ACTIVITY } from '#shared/limits.ts';
import type { Asked } from '#shared/protocol/question.ts';
import { type Activity, activitySchema, type Warrant } from '#shared/sources/permissions.ts';
import { isAlive } from '../system/processes.ts';
import type { Database } from './database.ts';

const PAGE_SIZE = 200;
const COLUMNS =
  'id, at, source, origin, tool, front_end AS frontEnd, client, chat_id AS chatId, warrant, outcome, ms, pid';

export interface Act {
  readonly source: {
    readonly name: string;
    readonly scope?:
      { readonly kind: 'home' | 'script' } | { readonly kind: 'project'; readonly root: string };
  };
  readonly tool: string;
  readonly chatId?: string;
  readonly warrant?: Warrant;
}

export type ActivityStore = ReturnType<typeof createActivityStore>;

/** The record of every call. It holds no arguments and no results. */
export function createActivityStore(db: Database, by: Asked['requester'], onChange: () => void) {
  const from = [by.role, by.role === 'client' ? by.name : undefined];
  const insert = db.prepare(
    `INSERT INTO activity (at, source, origin, tool, front_end, client, chat_id, warrant, outcome, pid)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  );
  const finish = db.prepare('UPDATE activity SET outcome = ?, ms = ? WHERE id = ?');
  // A record that is far too long is cut down a little at a time.
  const removeOldest = db.prepare(
    `DELETE FROM activity WHERE id IN
       (SELECT id FROM activity WHERE id <= (SELECT max(id) FROM activity) - ${MAX_ACTIVITY} LIMIT 500)`,
  );

  function trimAndAnnounce(): void {
    removeOldest.run();
    onChange();
  }

  function add({ source: { name, scope }, tool, chatId, warrant }: Act, outcome?: string): number {
    const origin = scope?.kind === 'project' ? scope.root : scope?.kind === 'script' ? scope.kind : undefined;
    const values = [name, origin, tool, ...from, chatId, warrant, outcome].map((value) => value ?? null);
    const id = Number(insert.run(Date.now(), ...values, process.pid).lastInsertRowid);
    onChange();
    return id;
  }

  return {
    /** Records a call before it is sent, so that a crash cannot hide it. Gives the function that completes the record. */
    async begin(act: Act) {
      const id = await db.write(() => add(act));
      return (outcome: string, ms?: number): void => {
        db.writeSoon(() => finish.run(outcome, ms ?? null, id));
        db.writeSoon(trimAndAnnounce);
      };
    },

    /** For what was never sent. */
    note: (act: Act, outcome: string): void =>
      db.writeSometime(() => {
        add(act, outcome);
        trimAndAnnounce();
      }),

    /** The clients that have made a call. */
    clients: (): string[] =>
      db
        .prepare('SELECT DISTINCT client FROM activity WHERE client NOTNULL')
        .all()
        .map(({ client }) => String(client)),

    /** Newest first. A call whose process has gone will never have an answer. */
    page(before = Number.MAX_SAFE_INTEGER, client?: string): { calls: Activity[]; more: boolean } {
      db.catchUp();
      const [ofClient, ...name] = client === undefined ? [''] : ['AND client = ?', client];
      const rows = db
        .prepare(`SELECT ${COLUMNS} FROM activity WHERE id < ? ${ofClient} ORDER BY id DESC LIMIT ?`)
        .all(before, ...name, PAGE_SIZE + 1);
      const calls = rows.slice(0, PAGE_SIZE).flatMap(({ outcome, pid, ...row }) => {
        const isLost = outcome === null && !(typeof pid === 'number' && isAlive(pid));
        const call = compact({ ...row, outcome: isLost ? 'outcome_unknown' : outcome });
        return activitySchema.safeParse(call).data ?? [];
      });
      return { calls, more: rows.length > PAGE_SIZE };
    },
  };
}
