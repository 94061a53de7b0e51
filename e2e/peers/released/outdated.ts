export const OUTDATED = {};
