// Where a path that a model or a server has written leads.
import { stat } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ignore } from '#shared/abort.ts';
import { withoutTilde } from '../../platform/home.ts';
import { openFence } from '../builtin/folder/fence.ts';
import { prepareLaunch } from '../sources/open.ts';
import type { Source } from '../sources/source.ts';

/** The real path of something that exists inside a folder source. A relative path is tried in each, in order. */
export async function locate(sources: readonly Source[], written: string): Promise<string | undefined> {
  for (const source of sources.filter(({ kind, usable }) => kind === 'folder' && usable)) {
    const found = await locateIn(source, written).catch(ignore);
    if (found) return found;
  }
  return undefined;
}

async function locateIn({ context, configured, mask }: Source, written: string) {
  const launch = await prepareLaunch(context, { ...configured, mask }, { unset: [], environment: [] });
  if (launch.kind !== 'folder') return undefined;
  const { root, allows, enter } = await openFence(launch.folder, launch.home);
  const path = pathIn(written, context.userHome);
  // The folder may itself be named by a link. What is plainly elsewhere is not even looked at, since on Windows
  // a look at `\\host\share` connects to that host.
  const asNamed = resolve(root, relative(launch.folder, resolve(launch.folder, path)));
  const inside = [resolve(root, path), asNamed].find(allows);
  const real = inside && (await enter(inside));
  return real && (await stat(real).then(() => real));
}

/** Without the line and column that may follow it. */
function pathIn(written: string, userHome: string): string {
  const path = (/^file:/i.test(written) ? fileURLToPath(written) : written).replace(/(:\d{1,9}){1,2}$/, '');
  return withoutTilde(path, userHome);
}
