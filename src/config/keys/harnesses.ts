export const HARNESS_KEYS = { tree: [], contexts: {}, preset: {} };
