import {
  type ChatEvent,
  type ChatSummary,
  type Ending,
  MAX_MESSAGE_LENGTH,
  type Usage,
} from '#shared/chat.ts';
import { Failure } from '#shared/failure.ts';
import type { Attachment } from '#shared/resource.ts';
import { clip, oneLine } from '#shared/text.ts';
import type { Mode, ToolResult } from '#shared/tool.ts';
import { EMPTY_TRANSCRIPT, findResult, reduceTranscript, type Transcript } from '#shared/transcript.ts';
import type { Config } from '../config/config.ts';
import type { Sandbox } from '../sandbox/author.ts';
import type { ChatStore } from '../storage/chat-store.ts';
import { type Identity, stillRunning } from '../system/processes.ts';
import { checkAttachments } from './attachments.ts';
import type { Model } from './model.ts';
import type { Models } from './models.ts';
import { Run } from './run.ts';

const TITLE_LENGTH = { automatic: 60, max: 200 };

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
  readonly from: number;
  readonly events: ChatEvent[];
}

interface Message {
  readonly chatId?: string;
  readonly text: string;
  readonly attachments?: readonly Attachment[];
  readonly mode: Mode;
  readonly excluded?: readonly string[];
}

interface Dependencies {
  readonly store: ChatStore;
  readonly config: Config;
  readonly sandbox: Sandbox;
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

  constructor(dependencies: Dependencies) {
    this.#with = dependencies;
  }

  list(): ChatSummary[] {
    return this.#with.store
      .list()
      .map((chat) => ({ ...chat, needsUser: this.#runs.get(chat.id)?.needsUser ?? false }));
  }

  async open(chatId: string): Promise<ChatEvents> {
    this.#with.store.get(chatId);
    await this.#endAbandonedRun(chatId);
    return { chatId, from: 0, events: this.#with.store.events(chatId) };
  }

  /** The run in progress here, if any. */
  run(chatId: string): Run | undefined {
    return this.#runs.get(chatId);
  }

  /** Resolves once the message is stored. Without `chatId` it starts a chat. */
  async send({ chatId, text, attachments = [], mode, excluded }: Message) {
    const { store, config, models } = this.#with;
    if ((text.trim() === '' && attachments.length === 0) || text.length > MAX_MESSAGE_LENGTH) {
      const limit = MAX_MESSAGE_LENGTH.toLocaleString('en');
      const message = text.trim()
        ? `A message can have at most ${limit} characters.`
        : 'The message is empty.';
      throw new Failure({ code: 'invalid_message', message });
    }
    const model = await models.current();
    checkAttachments(attachments, { takesImages: true });
    const id =
      chatId ??
      store.create(
        clip(oneLine(text.slice(0, 1000)) || (attachments[0]?.name ?? ''), TITLE_LENGTH.automatic),
        mode,
        config.current.project?.root,
      );
    if (excluded) store.setExcluded(id, excluded);
    return {
      chatId: id,
      run: await this.#start(
        id,
        model,
        [{ type: 'user_message', text, attachments: attachments.length > 0 ? [...attachments] : undefined }],
        mode,
      ),
    };
  }

  /** Goes on from where the last run failed. */
  async retry(chatId: string): Promise<void> {
    await this.#start(chatId, await this.#with.models.current(), []);
  }

  setMode(chatId: string, mode: Mode): void {
    this.#with.store.setMode(chatId, mode);
    this.#with.onListChange();
  }

  setExcluded(chatId: string, slugs: readonly string[]): void {
    this.#with.store.setExcluded(chatId, slugs);
    this.#with.onListChange();
  }

  /** What the next request would hold, in this chat or in a new one. Nothing if no model is set up. */
  async usage({ chatId, mode, excluded = [] }: Omit<Message, 'text'>): Promise<Usage | undefined> {
    const { usageOf } = await import('./usage.ts');
    const { model: settings, project } = this.#with.config.current;
    const { entries } = chatId === undefined ? EMPTY_TRANSCRIPT : this.transcript(chatId);
    return (
      settings &&
      usageOf(this.#with.sandbox.gate, { settings, project: project?.root, mode, excluded, entries })
    );
  }

  /** A call's result, with nothing left out. */
  result(chatId: string, callId: string): ToolResult {
    const results = this.#with.store.resultsOf(chatId);
    const result = results.get(callId) ?? findResult(this.transcript(chatId), (id) => id === callId)?.result;
    if (!result) throw new Failure({ code: 'unknown_result', message: 'That result is no longer there.' });
    return result;
  }

  rename(chatId: string, title: string): void {
    if (title.trim() === '')
      throw new Failure({ code: 'invalid_field', message: 'Enter a title.', field: 'title' });
    this.#with.store.rename(chatId, clip(oneLine(title), TITLE_LENGTH.max));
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

  get(chatId: string): ChatSummary {
    return this.#with.store.get(chatId);
  }

  /** Adds an event that is no part of a run, though one may be going. */
  record(chatId: string, event: ChatEvent): void {
    const run = this.#runs.get(chatId);
    if (run) run.emit(event);
    else this.#with.onEvents({ chatId, from: this.#with.store.append(chatId, [event]), events: [event] });
  }

  transcript(chatId: string): Transcript {
    const running = this.#runs.get(chatId)?.transcript;
    return running ?? this.#with.store.events(chatId).reduce(reduceTranscript, EMPTY_TRANSCRIPT);
  }

  async #start(chatId: string, model: Model, opening: ChatEvent[], mode?: Mode): Promise<Run> {
    const { store, config, sandbox, attended, onEvents, onListChange } = this.#with;
    const [self, { runTurn }] = await Promise.all([
      this.#with.self(),
      import('./loop.ts'),
      this.#endAbandonedRun(chatId),
    ]);
    const project = config.current.project?.root;
    const own = store.get(chatId).project;
    if (own !== undefined && own !== project) {
      throw new Failure({
        code: 'other_project',
        message: `This chat belongs to the project ${own}. Open that to go on.`,
      });
    }
    if (!store.swapRunner(chatId, undefined, self)) {
      throw new Failure({
        code: 'chat_busy',
        message: 'This chat is still answering, here or in another Tributary.',
      });
    }
    const release = () => {
      this.#runs.delete(chatId);
      store.swapRunner(chatId, self, undefined);
    };

    try {
      if (mode) store.setMode(chatId, mode);
      let waited = false;
      const sink = {
        store: (events: readonly ChatEvent[]) => store.append(chatId, events),
        publish: (from: number, events: readonly ChatEvent[]) => {
          onEvents({ chatId, from, events: [...events] });
          const waits = this.#runs.get(chatId)?.needsUser ?? false;
          if (waits !== waited) onListChange();
          waited = waits;
        },
      };
      const run = new Run(
        this.transcript(chatId),
        [...opening, { type: 'run_started' }],
        sink,
        ({ user, ...turn }) =>
          runTurn({
            ...turn,
            model,
            sandbox,
            chatId,
            project,
            user: attended ? user : undefined,
            mode: () => store.get(chatId).mode,
            excluded: () => store.get(chatId).excluded,
            results: store.resultsOf(chatId),
          }),
      );
      this.#runs.set(chatId, run);
      run.done.then(release).catch(() => undefined);
      return run;
    } catch (error) {
      release();
      throw error;
    } finally {
      onListChange();
    }
  }

  /** Gives an ending to a run whose process was killed. */
  async #endAbandonedRun(chatId: string): Promise<void> {
    const { store } = this.#with;
    const runner = store.runner(chatId);
    if (!runner || this.#runs.has(chatId)) return;
    if (runner.pid !== process.pid && (await stillRunning([runner])).length > 0) return;
    if (!store.swapRunner(chatId, runner, undefined) || store.events(chatId).at(-1)?.type === 'run_ended')
      return;
    this.record(chatId, { type: 'run_ended', ending: CRASHED });
  }
}
