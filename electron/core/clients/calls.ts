// A client's calls to the sources' tools, on their way through the gate.
import { ignore, unlessAborted } from '#shared/abort.ts';
import { Failure } from '#shared/failure.ts';
import type { ToolResult } from '#shared/protocol/tool.ts';
import { clip } from '#shared/text.ts';
import type { Author } from '../scripts/author.ts';
import type { Source } from '../sources/source.ts';
import { isMeantFor } from '../tools/catalog.ts';
import { admit, type Caller, type Gate } from '../tools/gate.ts';
import { suggestion } from '../tools/suggestion.ts';
import type { Asking, createApprovals } from './approvals.ts';
import type { Offerings } from './offerings.ts';
import type { Shelf } from './shelf.ts';
import type { createSignIns } from './sign-ins.ts';
import type { Terms } from './terms.ts';

/** One request of a client. */
export type Errand = Pick<Asking, 'relay' | 'deadline' | 'signal'>;

interface Parts {
  readonly gate: Gate;
  readonly terms: Terms;
  readonly shelf: Shelf;
  readonly offerings: Offerings;
  readonly approverFor: ReturnType<typeof createApprovals>;
  readonly withSignIn: ReturnType<typeof createSignIns>;
}

export type Calls = ReturnType<typeof createCalls>;

export function createCalls({ gate, terms, shelf, offerings, approverFor, withSignIn }: Parts) {
  function callerFor(asking: Asking): Caller {
    const { mode, excluded } = terms;
    const { relay, signal, by } = asking;
    const audience = by === 'app' ? by : 'model';
    return {
      mode,
      excluded,
      relay,
      signal,
      audience,
      approve: approverFor(asking),
      onProgress: relay.progress,
    };
  }

  /** The list may be from the cache, or not there yet. A source that cannot be asked says why. */
  async function find(name: string, signal: AbortSignal) {
    const known = shelf.find(name);
    if (known) return known;
    const isMeant = ({ configured }: Source) => terms.isBridge || name.startsWith(`${configured.slug}__`);
    for (const source of terms.permitted().filter(isMeant)) {
      await source.connect(signal).catch((error: unknown) => {
        throw new Failure(withSignIn(source, source.mask.problem(error)));
      });
      await unlessAborted(source.relisted, signal);
    }
    const found = shelf.find(name);
    if (found) return found;
    const names = shelf.list(false)?.map((tool) => String(tool.name));
    throw new Failure({
      code: 'unknown_tool',
      message: `There is no tool named "${clip(name, 200)}".`,
      detail: terms.whyNothing() ?? (names ? suggestion(name, names) : 'Find one with search_tools.'),
    });
  }

  return {
    /**
     * Throws a failure if the call is refused, or has no answer. One that is known to be `byModel` may have its
     * arguments corrected, and is never taken for an app's.
     */
    async call(name: string, given: unknown, errand: Errand, { byModel = false } = {}): Promise<ToolResult> {
      const { source, name: tool } = await find(name, errand.signal);
      const definition = source.listing?.tools.find((each) => each.name === tool);
      const args = byModel && definition ? await gate.checks.repairArguments(definition, given) : given;
      const isOfApp =
        !byModel && definition && !isMeantFor(definition, 'model') && errand.relay.takes.has('apps');
      const caller = callerFor({ ...errand, source, tool, args, by: isOfApp ? 'app' : 'model' });
      const outcome = await (await admit(gate, { source, tool, args }, caller))();
      if (outcome.kind === 'failed') throw new Failure(withSignIn(source, outcome.problem));
      offerings.noteLinks(source, outcome.result.content);
      return outcome.result;
    },

    authorFor(errand: Errand, result: Author['result']): Author {
      // A script's calls overlap, so its progress is a count of all signs of life.
      let signs = 0;
      const onProgress = () => errand.relay.progress({ progress: ++signs });
      return {
        result,
        signal: errand.signal,
        excluded: terms.excluded,
        awaited: [],
        mayRegister: false,
        begin({ source, tool, args }, signal) {
          if (!source) return { caller: { mode: terms.mode, signal }, end: ignore };
          return {
            caller: { ...callerFor({ ...errand, signal, source, tool, args, by: 'script' }), onProgress },
            end(outcome) {
              if (outcome.kind === 'failed') withSignIn(source, outcome.problem);
              onProgress();
            },
          };
        },
      };
    },
  };
}
