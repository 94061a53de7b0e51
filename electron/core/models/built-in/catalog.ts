import { totalmem } from 'node:os';
import type { HubFile } from '../../downloads/downloads.ts';

export interface CatalogModel extends HubFile {
  /** What `settings.json` calls it. */
  readonly id: string;
  readonly name: string;
  readonly summary: string;
  /** The memory of a computer on which it runs beside other apps. */
  readonly memoryGb: number;
}

/** Smallest first. All are trained to call tools, are under Apache 2.0 and need no account. */
export const CATALOG: readonly CatalogModel[] = [
  {
    id: 'qwen3.5-4b',
    name: 'Qwen3.5 4B',
    summary: 'Quick, for simple tasks.',
    repository: 'unsloth/Qwen3.5-4B-GGUF',
    commit: 'e87f176479d0855a907a41277aca2f8ee7a09523',
    file: 'Qwen3.5-4B-Q4_K_M.gguf',
    bytes: 2_740_937_888,
    memoryGb: 8,
  },
  {
    id: 'qwen3.5-9b',
    name: 'Qwen3.5 9B',
    summary: 'Better at tasks of several steps.',
    repository: 'unsloth/Qwen3.5-9B-GGUF',
    commit: '3885219b6810b007914f3a7950a8d1b469d598a5',
    file: 'Qwen3.5-9B-Q4_K_M.gguf',
    bytes: 5_680_522_464,
    memoryGb: 16,
  },
  {
    id: 'qwen3.6-35b-a3b',
    name: 'Qwen3.6 35B-A3B',
    summary: 'The most capable, and quick for its size.',
    repository: 'unsloth/Qwen3.6-35B-A3B-GGUF',
    commit: 'a483e9e6cbd595906af30beda3187c2663a1118c',
    file: 'Qwen3.6-35B-A3B-UD-Q4_K_M.gguf',
    bytes: 22_134_528_992,
    memoryGb: 32,
  },
];

/** The system keeps some for itself, so a computer reports a little less than it was sold with. */
export function fits({ memoryGb }: CatalogModel, memory = computerMemory()): boolean {
  return memory >= memoryGb * 2 ** 30 * 0.85;
}

/** The largest that fits, or else the smallest. */
export function recommended(memory = computerMemory()): CatalogModel | undefined {
  return CATALOG.findLast((model) => fits(model, memory)) ?? CATALOG[0];
}

function computerMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}
