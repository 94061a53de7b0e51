import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { extract } from 'tar';
import { ignore } from '#shared/abort.ts';
import { Failure } from '#shared/failure.ts';
import type { DownloadState } from '#shared/models/built-in-models.ts';
import { fileFailure } from '../../../../platform/file-failure.ts';
import { partOf, transfer } from '../../../downloads/transfer.ts';
import type { Environment } from '../../../system/environment.ts';
import type { Fetch, Network } from '../../../system/network.ts';
import { type Build, SCOPE, VERSION } from './builds.ts';
import { type NpmRegistry, registryFor } from './npm-registry.ts';

interface Job {
  readonly build: Build;
  /** That of this version's builds. */
  readonly folder: string;
  readonly env: Environment;
  readonly network: Network;
  readonly onProgress: (state: DownloadState) => void;
  readonly signal: AbortSignal;
}

/** Downloads, verifies and unpacks a build. Its folder gets its name only once all of it is there. */
export async function fetchBuild({ build, folder, env, network, onProgress, signal }: Job): Promise<void> {
  const registry = registryFor(SCOPE, env);
  const url = new URL(`${SCOPE}/${build.name}/-/${build.name}-${VERSION}.tgz`, registry.url);
  // `npm pack` gives this name, so a file that was brought by hand is found. It is verified like any other.
  const file = join(folder, `${SCOPE.slice(1)}-${build.name}-${VERSION}.tgz`);
  const staged = partOf(join(folder, build.name));
  const unwritable = (error: unknown) => {
    throw fileFailure('written', folder, error);
  };
  if (existsSync(file)) await rename(file, partOf(file)).catch(unwritable);
  await transfer({ fetch: fetchFrom(registry, network), url, known: build, file, onProgress, signal });
  try {
    await rm(staged, { recursive: true, force: true });
    await mkdir(staged);
    // The library would inflate it on this thread.
    const files = extract({ cwd: staged, strip: 1, strict: true, preserveOwner: false });
    await pipeline(createReadStream(file), createGunzip(), files, { signal });
    await rename(staged, join(folder, build.name));
    await rm(file);
  } catch (error) {
    unwritable(error);
  }
  await removeOtherVersions(dirname(folder));
}

function fetchFrom({ url: { host }, authorization, variables }: NpmRegistry, network: Network): Fetch {
  const { fetch } = network.under(variables);
  return async (url, init) => {
    const headers = new Headers(init?.headers);
    if (authorization) headers.set('authorization', authorization);
    const response = await fetch(url, { ...init, headers });
    if (response.ok) return response;
    await response.body?.cancel();
    const { status } = response;
    const isPassing = status === 429 || status >= 500;
    throw new Failure({
      code: 'download_failed',
      message: `${host} did not give the build (HTTP ${status}).`,
      detail: isPassing ? 'Try again in a while.' : 'Check the registry and its login in your .npmrc.',
      remedy: 'retry',
    });
  };
}

/** Windows keeps a build that an older release is running, which is no reason to fail. */
async function removeOtherVersions(parent: string): Promise<void> {
  for (const name of await readdir(parent))
    if (name !== VERSION) await rm(join(parent, name), { recursive: true, force: true }).catch(ignore);
}
