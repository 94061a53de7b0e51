import { parentPort, workerData } from 'node:worker_threads';
import { toProblem } from '#shared/failure.ts';
import type { Reply } from '#shared/ipc.ts';
import { findServers, type Search } from '../core/config/import/find.ts';
import type { Findings } from '../core/config/import/found.ts';

function answer(): Reply<Findings> {
  try {
    return { ok: true, value: findServers(workerData as Search) };
  } catch (error) {
    return { ok: false, problem: toProblem(error) };
  }
}

parentPort?.postMessage(answer());
