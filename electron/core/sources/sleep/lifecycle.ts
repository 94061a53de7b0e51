import { DEFAULT_IDLE_TIMEOUT_MS } from '#shared/limits.ts';
import type { McpSettings } from '#shared/settings.ts';
import { DOCS, type SourceSpec } from '../../config/merge.ts';

/** How long a source's server may go unused, or nothing if it is to run always. The docs cost nothing to keep. */
export function idleTimeOf({ id, definition }: SourceSpec, mcp: McpSettings): number | undefined {
  const { lifecycle = mcp.lifecycle, idle_timeout_ms = DEFAULT_IDLE_TIMEOUT_MS } = definition;
  return lifecycle === 'on_demand' && id !== DOCS.id ? idle_timeout_ms : undefined;
}

/** Of a server that several workspaces share, the one that wants it for longest decides. */
export function longestOf(times: readonly (number | undefined)[]): number | undefined {
  const limited = times.filter((ms) => ms !== undefined);
  return limited.length > 0 && limited.length === times.length ? Math.max(...limited) : undefined;
}
