// Electron replaces `malloc` with Chromium's, which ends the process when it is asked for an aligned block of
// 1 GiB, and most models need one. On macOS ggml avoids `malloc`, and on Windows a library keeps its own.
import { constants } from 'node:os';
import { basename, dirname, join } from 'node:path';

/** Node has no name for this flag. */
const RTLD_NODELETE = 0x1000;

/** Binds the library that allocates llama.cpp's buffers to the system's `malloc`. Call it before any build loads. */
export function bindSystemAllocator(): void {
  if (process.platform !== 'linux') return;
  const dlopen = process.dlopen.bind(process);
  const preload = (library: string, flags = 0) => {
    try {
      dlopen({ exports: {} }, library, constants.dlopen.RTLD_NOW | RTLD_NODELETE | flags);
    } catch {
      // Node objects that it is no addon, and it stays loaded all the same.
    }
  };
  // Only the addon's path tells which of its builds node-llama-cpp has chosen.
  process.dlopen = (...args) => {
    const [, file] = args;
    if (basename(file) === 'llama-addon.node') {
      // C++ objects pass between the libraries, so `new` and `delete` must stay with Electron's.
      preload('libstdc++.so.6');
      preload(join(dirname(file), 'libggml-base.so'), constants.dlopen.RTLD_DEEPBIND);
    }
    dlopen(...args);
  };
}
