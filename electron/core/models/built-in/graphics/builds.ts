// The builds of llama.cpp for graphics cards. Each is a package on npm, and too large to give to everyone. Those for
// the processor and for Apple's Metal are small, and are installed with Tributary.
import { existsSync, readdirSync } from 'node:fs';
import { type Environment, variable } from '../../../system/environment.ts';
import type { CardKind } from '../messages.ts';

export const SCOPE = '@node-llama-cpp';
/** That of node-llama-cpp, which takes no other. */
export const VERSION = '3.21.1';

export interface Build {
  /** The package's name within the scope. */
  readonly name: string;
  readonly kind: CardKind;
  /** These two are of the file that `npm pack` gives for it. */
  readonly bytes: number;
  readonly sha256: string;
}

/** By system, and best first. An `ext` package adds to the one before it, for an older CUDA. */
export const BUILDS: Readonly<Partial<Record<string, readonly Build[]>>> = {
  'linux-x64': [
    {
      name: 'linux-x64-cuda',
      kind: 'cuda',
      bytes: 142_850_036,
      sha256: '499b4012541cb3e01b3d35e18e7dd2dc546174979494b02dbcc0a6667ed6b7d9',
    },
    {
      name: 'linux-x64-cuda-ext',
      kind: 'cuda',
      bytes: 176_679_086,
      sha256: 'f0129449651b4521254d69876778563be8b5c87b27c76abf122eb66ad208aa1f',
    },
    {
      name: 'linux-x64-vulkan',
      kind: 'vulkan',
      bytes: 27_476_121,
      sha256: '4877be47f01586481615aec277c23c7f660592ce66eec2753ff1dcc967a9a0d2',
    },
  ],
  'win32-x64': [
    {
      name: 'win-x64-cuda',
      kind: 'cuda',
      bytes: 138_542_727,
      sha256: '7824fb3d391d32194f3ee537d70ab3e334030cca71a85b855c368f36b251dc83',
    },
    {
      name: 'win-x64-cuda-ext',
      kind: 'cuda',
      bytes: 175_417_684,
      sha256: 'db173b0a095b0c297549c74dd8963eb7127e84b1629c0e4ce9ee4f653f6f9f82',
    },
    {
      name: 'win-x64-vulkan',
      kind: 'vulkan',
      bytes: 26_619_567,
      sha256: '105e8207d2114f5f248b217fee7f9b702d0e7509cf0d3c7565dfb9e707f9303e',
    },
  ],
};

/** Those that may be of use here, as far as that can be told without starting the model's process. */
export function candidates(builds: readonly Build[], env: Environment, devices = '/dev'): readonly Build[] {
  const asked = variable(env, 'NODE_LLAMA_CPP_GPU') ?? 'auto';
  if (asked !== 'auto') return builds.filter(({ kind }) => kind === asked);
  return process.platform !== 'linux' || hasCard(devices) ? builds : [];
}

/** node-llama-cpp looks only for Vulkan's library, which Linux often has without a card. `dxg` is WSL's. */
function hasCard(devices: string): boolean {
  const canRender = existsSync(`${devices}/dri`) && readdirSync(`${devices}/dri`).some(isRenderNode);
  return canRender || ['nvidiactl', 'dxg'].some((name) => existsSync(`${devices}/${name}`));
}

const isRenderNode = (name: string) => name.startsWith('renderD');
