import { count, showInvisible } from '#shared/text.ts';
import { changesIn } from '../../core/permissions/pins.ts';
import type { Session } from '../session.ts';
import { note, print, printJson } from '../terminal.ts';

export async function accept({ host, json, signal }: Session, slug: string): Promise<number> {
  const source = host.sources.find(slug);
  await source.connect(signal);
  await source.relisted;
  const { digest, tools } = changesIn(host.guard.toolsOf(source));
  host.guard.accept(source, digest);

  if (json) printJson({ slug: source.configured.slug, accepted: tools });
  else
    for (const { name, kind, diff } of tools)
      print(showInvisible([`${name} (${kind})`, ...diff, ''].join('\n')));
  note(
    tools.length > 0
      ? `Accepted ${count(tools.length, 'tool')} of ${source.configured.name}.`
      : 'No tool has changed.',
  );
  return 0;
}
