import { dirname, join } from 'node:path';
import type { Hello, Link } from '#shared/api/contract.ts';
import { note } from './terminal.ts';

/** This program's built file, beside which the others are. */
export const commandLine = process.argv[1] ?? '';

export async function startOwnCore(kind: 'command' | 'headless') {
  const { startCore } = await import('../core/start.ts');
  const beside = (name: string) => join(dirname(commandLine), name);
  return startCore({
    kind,
    env: process.env,
    commandLine,
    scriptWorker: beside('script-worker.js'),
    modelProcess: beside('model-process.js'),
    meaning: { thread: beside('meaning-thread.js'), runtime: beside('onnxruntime.wasm') },
    documents: { process: beside('document-process.js'), characterMaps: beside('cmaps') },
  });
}

/** A session with a core in this very process, which ends with it. */
export async function workAlone(hello: Hello): Promise<Link> {
  const core = await startOwnCore('command');
  for (const warning of core.warnings) note(`Warning: ${warning}`);
  try {
    return { ...(await core.connect(hello)), close: core.close };
  } catch (error) {
    await core.close();
    throw error;
  }
}
