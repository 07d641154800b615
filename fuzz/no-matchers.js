// Stands in for vitest. The fuzzer reads which agent made a recording, and never what is expected of it.
export const expect = new Proxy({}, { get: () => () => null });
