/** For a process that holds the core, and with it the test's own servers and input. */
export const HEAP_MB = 512;
export const RESIDENT_MB = 1280;

/** It bounds a hang. No test asserts on how long anything takes. */
export const TIME_MS = 300_000;
