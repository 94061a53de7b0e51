import type { ChatEvent, ChatSummary, Ending, Usage } from '#shared/chat.ts';
import { Failure } from '#shared/failure.ts';
import type { Attachment } from '#shared/resource.ts';
import { clip, oneLine } from '#shared/text.ts';
import type { Mode, ToolResult } from '#shared/tool.ts';
import { findResult, type Transcript } from '#shared/transcript.ts';
import type { Means } from '../agent/reach.ts';
import type { Config } from '../config/config.ts';
import type { Model } from '../models/model.ts';
import type { Models } from '../models/models.ts';
import type { ChatStore } from '../storage/chat-store.ts';
import { type Identity, stillRunning } from '../system/processes.ts';
import { checkFits, checkMessage, titleOf } from './message.ts';
import { Run } from './run.ts';
import { createTranscripts } from './transcripts.ts';

const MAX_TITLE_LENGTH = 200;
/** A chat opens with this many turns, and earlier ones come as many at a time. */
const PAGE_TURNS = 25;
const CRASHED: Ending = {
  tag: 'failed',
  problem: {
    code: 'interrupted',
    message: 'Tributary closed before this answer was finished.',
    remedy: 'retry',
  },
};

export interface ChatEvents {
  readonly chatId: string;
  readonly edition: number;
  readonly from: number;
  readonly events: ChatEvent[];
}

interface Setting {
  readonly chatId?: string;
  readonly mode: Mode;
  readonly excluded?: readonly string[];
}

interface Message extends Setting {
  readonly text: string;
  readonly attachments?: readonly Attachment[];
  /** The position of a message that this one replaces, with all that followed it. */
  readonly replaces?: number;
}

interface Start extends Partial<Pick<Message, 'mode' | 'replaces'>> {
  readonly model: Model;
  readonly opening?: ChatEvent[];
  readonly compacting?: boolean;
}

interface Dependencies {
  readonly store: ChatStore;
  readonly config: Config;
  readonly means: Means;
  readonly models: Models;
  readonly self: () => Promise<Identity>;
  /** Whether there is a user to answer approvals and sign-ins. */
  readonly attended: boolean;
  readonly onListChange: () => void;
  readonly onEvents: (batch: ChatEvents) => void;
}

/** The chats, and the runs that this process has going in them: at most one a chat, across all processes. */
export class Chats {
  readonly #with: Dependencies;
  readonly #runs = new Map<string, Run>();
  /** The ends of runs that were shown but that the disk refused. Their chats stay claimed until it takes them. */
  readonly #unstored = new Map<string, readonly ChatEvent[]>();
  readonly #stored: (chatId: string) => Transcript;

  constructor(dependencies: Dependencies) {
    this.#with = dependencies;
    this.#stored = createTranscripts(dependencies.store);
  }

  list(): ChatSummary[] {
    return this.#with.store.list().map((chat) => {
      const run = this.#runs.get(chat.id);
      return { ...chat, running: run !== undefined, needsUser: run?.needsUser ?? false };
    });
  }

  get(chatId: string): ChatSummary {
    return this.#with.store.get(chatId);
  }

  /** Its events from the start of a turn to its end: the last turns, or those up to `reaching` too. */
  async open(chatId: string, reaching = Number.MAX_SAFE_INTEGER): Promise<ChatEvents> {
    const { store } = this.#with;
    store.get(chatId);
    await this.#endAbandonedRun(chatId);
    const from = store.turns.start(chatId, reaching, PAGE_TURNS);
    return { chatId, edition: store.get(chatId).edition, from, events: store.events(chatId, from) };
  }

  transcript(chatId: string): Transcript {
    return this.#runs.get(chatId)?.transcript ?? this.#stored(chatId);
  }

  /** A call's result, with nothing left out. */
  result(chatId: string, callId: string): ToolResult {
    const stored = this.#with.store.resultsOf(chatId).get(callId);
    const result = stored ?? findResult(this.transcript(chatId), (id) => id === callId)?.result;
    if (!result) throw new Failure({ code: 'unknown_result', message: 'That result is no longer there.' });
    return result;
  }

  /** What the next request would hold, in this chat or in a new one. Nothing if no model is set up. */
  async usage({ chatId, mode, excluded = [] }: Setting): Promise<Usage | undefined> {
    const { config, means, models } = this.#with;
    const settings = await models.settings();
    const { project } = config.current;
    if (!settings) return undefined;
    const { usageOf } = await import('../agent/usage.ts');
    const entries = chatId === undefined ? [] : this.transcript(chatId).entries;
    return usageOf(means.gate, { settings, project: project?.root, mode, excluded, entries });
  }

  /** The run in progress here, if any. */
  run(chatId: string): Run | undefined {
    return this.#runs.get(chatId);
  }

  /** Resolves once the message is stored. Without `chatId` it starts a chat. */
  async send({ chatId, text, attachments = [], mode, excluded, replaces }: Message) {
    const { store, config, models } = this.#with;
    const content = { text, attachments };
    checkMessage(content);
    const model = await models.current();
    checkFits(content, model.settings);
    const id = chatId ?? store.create(titleOf(content), mode, config.current.project?.root);
    if (excluded) store.setExcluded(id, excluded);
    const message = {
      type: 'user_message',
      text,
      attachments: attachments.length > 0 ? [...attachments] : undefined,
    } as const;
    return { chatId: id, run: await this.#start(id, { model, opening: [message], mode, replaces }) };
  }

  /** Goes on from where the last run failed or paused. */
  async retry(chatId: string): Promise<void> {
    const last = this.transcript(chatId).entries.at(-1);
    const compacting = last?.kind === 'failed' && last.compacting;
    await this.#start(chatId, { model: await this.#with.models.current(), compacting });
  }

  /** Summarises all of the chat for the model. */
  async compact(chatId: string): Promise<Run> {
    return this.#start(chatId, { model: await this.#with.models.current(), compacting: true });
  }

  /** Adds an event that is no part of a run, though one may be going. */
  record(chatId: string, event: ChatEvent): void {
    const run = this.#runs.get(chatId);
    if (run) run.emit(event);
    else this.#publisher(chatId)(this.#with.store.append(chatId, [event]), [event]);
  }

  setMode(chatId: string, mode: Mode): void {
    this.#with.store.setMode(chatId, mode);
    this.#with.onListChange();
  }

  setExcluded(chatId: string, slugs: readonly string[]): void {
    this.#with.store.setExcluded(chatId, slugs);
    this.#with.onListChange();
  }

  rename(chatId: string, title: string): void {
    if (title.trim() === '')
      throw new Failure({ code: 'invalid_field', message: 'Enter a title.', field: 'title' });
    this.#with.store.rename(chatId, clip(oneLine(title), MAX_TITLE_LENGTH));
    this.#with.onListChange();
  }

  async delete(chatId: string): Promise<void> {
    await this.stop((id) => id === chatId);
    this.#with.store.delete(chatId);
    this.#with.onListChange();
  }

  /** Stops the runs of the chats that match, and waits for their endings. */
  async stop(matches: (chatId: string) => boolean = () => true): Promise<void> {
    const runs = [...this.#runs].filter(([id]) => matches(id)).map(([, run]) => run);
    for (const run of runs) run.stop();
    await Promise.all(runs.map(({ done }) => done));
  }

  #publisher(chatId: string) {
    const { edition } = this.get(chatId);
    return (from: number, events: readonly ChatEvent[]) =>
      this.#with.onEvents({ chatId, edition, from, events: [...events] });
  }

  async #start(
    chatId: string,
    { model, opening = [], compacting = false, mode, replaces }: Start,
  ): Promise<Run> {
    const { store, config, means, attended, onListChange } = this.#with;
    const [self, { work }] = await Promise.all([
      this.#with.self(),
      import('./work.ts'),
      this.#endAbandonedRun(chatId),
    ]);
    const project = config.current.project?.root;
    const own = store.get(chatId).project;
    if (own !== undefined && own !== project)
      throw new Failure({
        code: 'other_project',
        message: `This chat belongs to the project ${own}. Open that to go on.`,
      });
    if (!store.swapRunner(chatId, undefined, self))
      throw new Failure({
        code: 'chat_busy',
        message: 'This chat is still answering, here or in another Tributary.',
      });
    const release = () => {
      const unstored = this.#runs.get(chatId)?.unstored;
      this.#runs.delete(chatId);
      if (unstored) this.#unstored.set(chatId, unstored);
      else store.swapRunner(chatId, self, undefined);
      onListChange();
    };

    try {
      if (mode) store.setMode(chatId, mode);
      const events: ChatEvent[] = [...opening, { type: 'run_started', ...(compacting && { compacting }) }];
      const start = store.append(chatId, events, replaces);
      const publish = this.#publisher(chatId);
      publish(start, events);

      let waited = false;
      const sink = {
        store: (more: readonly ChatEvent[]) => store.append(chatId, more),
        publish: (from: number, more: readonly ChatEvent[]) => {
          publish(from, more);
          const waits = this.#runs.get(chatId)?.needsUser ?? false;
          if (waits !== waited) onListChange();
          waited = waits;
        },
      };
      const run = new Run(this.#stored(chatId), sink, (journal, user) => {
        const reach = {
          ...means,
          chatId,
          user: attended ? user : undefined,
          mode: () => store.get(chatId).mode,
          excluded: () => store.get(chatId).excluded,
          results: store.resultsOf(chatId),
        };
        return work(
          { compacting, model, reach, project },
          attended ? journal : { ...journal, skipWaiting: undefined },
        );
      });
      this.#runs.set(chatId, run);
      run.done.then(release).catch(() => undefined);
      onListChange();
      return run;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Gives an ending to a run whose process was killed, or whose disk was full. */
  async #endAbandonedRun(chatId: string): Promise<void> {
    const { store } = this.#with;
    const runner = store.runner(chatId);
    if (!runner || this.#runs.has(chatId)) return;
    if (runner.pid !== process.pid && (await stillRunning([runner])).length > 0) return;
    const unstored = this.#unstored.get(chatId);
    if (unstored) store.append(chatId, unstored);
    this.#unstored.delete(chatId);
    if (store.swapRunner(chatId, runner, undefined) && this.#stored(chatId).running)
      this.record(chatId, { type: 'run_ended', ending: CRASHED });
  }
}
