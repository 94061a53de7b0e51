// What a session is told unasked. Nothing is worked out for a topic that it does not follow.
import { EventEmitter } from 'node:events';
import { type Link, type Payload, type Topic, topics } from '#shared/api/contract.ts';
import { throttle } from '../../platform/throttle.ts';
import type { Core, CoreEvents } from './core.ts';
import type { Session } from './session.ts';
import { listedChat, statusOf, workspaceViewOf } from './views.ts';

/** A flood of changes, such as a server's output, is passed on no faster than this. */
const PUBLISH_MS = 50;

export type Publish = <T extends Topic>(topic: T, payload: () => Payload<T>) => void;

export function createTopics(): { publish: Publish; subscribe: Link['subscribe'] } {
  const listeners = new EventEmitter();
  return {
    subscribe: (topic, listener) => void listeners.on(topic, listener),
    publish(topic, payload) {
      if (listeners.listenerCount(topic) > 0) listeners.emit(topic, topics[topic].parse(payload()));
    },
  };
}

/** Gives the function that stops it. */
export function publishChanges(core: Core, session: Session, publish: Publish): () => void {
  const { requester, signal } = session;
  const soon: (...news: Parameters<Publish>) => () => void = (topic, payload) =>
    throttle(PUBLISH_MS, () => {
      if (!signal.aborted) publish(topic, payload);
    });
  const workspace = soon('workspace', () => workspaceViewOf(core, session));
  const status = () => publish('status', () => statusOf(core));

  const listeners: { [Name in keyof CoreEvents]: (...news: CoreEvents[Name]) => void } = {
    workspace(whose = requester) {
      if (whose === requester) workspace();
    },
    activity: soon('activity', () => undefined),
    models: soon('models', () => undefined),
    meaning: soon('meaning', () => undefined),
    tasks: soon('tasks', () => core.chats.tasks.list()),
    sessions: status,
    inbox: () => publish('inbox', () => core.inbox.list(requester)),
    progress: (news) => publish('progress', () => news),
    chat(chatId) {
      publish('chat', () => ({ chatId, summary: listedChat(core, chatId) }));
      status();
    },
    chatEvents(batch, from) {
      if (requester.role === 'window' || from === requester) publish('chatEvents', () => batch);
    },
  };
  const events: EventEmitter = core.events;
  for (const [name, listener] of Object.entries(listeners)) events.on(name, listener);
  return () => Object.entries(listeners).forEach(([name, listener]) => events.off(name, listener));
}
