// Runs one target's cases. A case depends only on the seed and its number, so any one can be run again.
import { inspect } from "node:util";
import { parentPort, workerData } from "node:worker_threads";
import { randomStream } from "../chaos/random.js";

export type Random = ReturnType<typeof randomStream>;

export interface Context {
  root: string;
  site: { home: string; project: string; socket: string; port: number };
  /** Counts an outcome for the summary, which shows how far the cases got. */
  count(outcome: string): void;
}

export interface Target<Input> {
  make(random: Random): Input;
  /** Throws a finding. */
  check(input: Input): void | Promise<void>;
  /** The processor time past which a case is slow. */
  slowMs?: number;
}

export function must(holds: unknown, what: string): asserts holds {
  if (!holds) throw Object.assign(new Error(what), { stack: what });
}

async function cpuMsOf(run: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await run();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export async function work(open: (context: Context) => Target<unknown> | Promise<Target<unknown>>): Promise<void> {
  const { root, site, seed, from, only, until, current } = workerData;
  const tally: Record<string, number> = {};
  const count = (outcome: string): void => {
    tally[outcome] = (tally[outcome] ?? 0) + 1;
  };
  const { make, check, slowMs = Infinity } = await open({ root, site, count });
  for (let at = from; at === from || (only === null && Date.now() < until); at++) {
    current[0] = at;
    const input = make(randomStream(seed, at));
    if (only !== null) console.log(inspect(input, { depth: 8, maxStringLength: 400, maxArrayLength: 60 }));
    try {
      // The first time may have paid for compiling, or for collecting earlier cases' garbage.
      if ((await cpuMsOf(() => check(input))) <= slowMs) continue;
      const ms = await cpuMsOf(() => check(input));
      must(ms <= slowMs, `${input.label ?? "it"} is slow: ${Math.round(ms)} ms`);
    } catch (error) {
      parentPort.postMessage({ at, what: String(error.stack).split("\n").slice(0, 3).join("\n") });
    }
  }
  parentPort.postMessage({ tally });
  // Standard output is passed on by the main thread, and connections may be open.
  process.stdout.write("", () => process.exit());
}
