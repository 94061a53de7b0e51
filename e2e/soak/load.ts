// Vite's runner closes once this module has loaded, and the core imports lazily, so the work happens here.
import { soakFaults } from './faults.ts';

const [seed, faults] = process.argv.slice(2).map(Number);

export const report = await soakFaults(seed, faults);
