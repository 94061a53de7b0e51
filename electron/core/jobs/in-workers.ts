import { valueOf } from '#shared/api/reply.ts';
import { packed, unpacked } from '#shared/long-numbers.ts';
import { nextTurn } from '../system/slices.ts';
import { threadOnDemand } from '../system/thread.ts';
import type { Jobs, JobThread } from './jobs.ts';

/** A thread holds some megabytes, so it ends when it has had nothing to do for this long. */
const IDLE_MS = 15_000;

/** A slow job holds up only those that share its thread. */
export function jobsInWorkers(workerFile: string): Jobs {
  const [checking, storing, importing] = [thread(workerFile), thread(workerFile), thread(workerFile)];
  return {
    checkArguments: checking('checkArguments'),
    repairArguments: checking('repairArguments'),
    checkResult: checking('checkResult'),
    checkAnswer: checking('checkAnswer'),
    searchChats: storing('searchChats'),
    takeUpkeepStep: storing('takeUpkeepStep'),
    emptyLog: storing('emptyLog'),
    findServers: importing('findServers'),
    inspectClientFile: importing('inspectClientFile'),
    editClientFile: importing('editClientFile'),
    shrinkImage: thread(workerFile)('shrinkImage'),
    onRegistryCopy: thread(workerFile)('onRegistryCopy'),
    readOpenApi: thread(workerFile)('readOpenApi'),
  };
}

/** It starts with its first job. */
function thread(workerFile: string) {
  const { use } = threadOnDemand<JobThread>(workerFile, { idleMs: IDLE_MS, ours: {} });
  return <Job extends keyof Jobs>(job: Job) =>
    ((...input: unknown[]) =>
      use(async (rpc) => {
        // Large input has just been parsed, and copying it takes as long again.
        await nextTurn();
        return unpacked(valueOf(await rpc.run(job, packed(input))));
      })) as Jobs[Job];
}
