// Loaded into a process of the product. On SIGUSR2 it collects the garbage, and writes down what is still held.
const { renameSync, writeFileSync } = process.getBuiltinModule('node:fs');
const { setTimeout: sleep } = process.getBuiltinModule('node:timers/promises');
const { setFlagsFromString } = process.getBuiltinModule('node:v8');
const { runInNewContext } = process.getBuiltinModule('node:vm');

process.on('SIGUSR2', async () => {
  setFlagsFromString('--expose-gc');
  // Finalizers run between collections, and let go of more.
  for (let pass = 0; pass < 3; pass++) {
    runInNewContext('gc')();
    await sleep(50);
  }
  const file = `${process.env.HOME}/probe-${process.pid}`;
  const held = { heap: process.memoryUsage().heapUsed, handles: process.getActiveResourcesInfo().length };
  writeFileSync(`${file}.new`, JSON.stringify(held));
  renameSync(`${file}.new`, file);
});
