import type { Payload } from '#shared/api/contract.ts';
import type { ChatSummary } from '#shared/chats/chat.ts';
import type { WorkspaceView } from '#shared/sources/workspace.ts';
import { entriesOf } from '../models/choice.ts';
import { summaryOf } from '../setup/views.ts';
import type { Core } from './core.ts';
import type { Session } from './session.ts';

export function workspaceViewOf(
  { guard, follower, pins, handover, warnings: ofStorage }: Core,
  { owner, workspace }: Session,
): WorkspaceView {
  const { current } = workspace.config;
  const models = entriesOf(current);
  const isWindow = owner.requester.role === 'window';
  const ofRules = current.sources.flatMap((source) =>
    [...follower.lostBlocks(source), ...(isWindow ? [] : follower.heldRules(source))].map(
      (warning) => `${source.slug}: ${warning}`,
    ),
  );
  const ofPins = current.sources.flatMap(({ id, name }) =>
    pins.isDamaged(id)
      ? `The record of ${name}'s tools was damaged on the disk, so they all count as new until you accept them.`
      : [],
  );
  return {
    userHome: owner.userHome,
    project: current.project,
    sources: workspace.roster.all.map((source) => summaryOf(source, guard)),
    lifecycle: current.mcp.lifecycle,
    brokenFiles: [...current.brokenFiles],
    warnings: [
      ...(isWindow ? ofStorage : []),
      ...ofPins,
      ...current.warnings,
      ...follower.failures(),
      ...ofRules,
    ],
    awaitsHandover: handover.end && true,
    keychainProblem: owner.keychain.problem,
    model: models.find(({ isDefault }) => isDefault),
    models,
  };
}

export function statusOf({ ports, sessions, chats }: Core): Payload<'status'> {
  return {
    core: { pid: process.pid, kind: ports.kind },
    clients: [...sessions].flatMap(({ requester: { role, name } }) => (role === 'window' ? [] : [{ name }])),
    running: chats.running,
  };
}

export function chatListOf({ chats, trash }: Core): ChatSummary[] {
  return chats.list().filter(({ id }) => !trash.has(id));
}

export function listedChat({ chats, trash }: Core, chatId: string): ChatSummary | undefined {
  return trash.has(chatId) ? undefined : chats.find(chatId);
}
