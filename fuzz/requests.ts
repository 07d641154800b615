// Requests for the daemon, made from the methods' own declarations. A request that the daemon accepts can start a
// program or reach a host, so only the harmless ones are ever made valid.
import { METHODS } from "../src/entries/methods.ts";
import { decodeRequest } from "../src/protocol/request.ts";
import { oddText, oddValue, PIECES, size, spoilValue, times } from "./mutate.ts";
import type { Random } from "./worker.ts";

/** Besides those that only read: they touch the scripted agent and the daemon's records, and nothing else. */
const HARMLESS =
  /^radar\.(agent\.(prompt|answer|interrupt|dismiss|press|budget)|attention\.|op\.|review\.|quota\.cancel|web\.(identify|redeem))|^agent\.(register|acquire|publish|retire|context)|^spawn\./;
/** They name a socket, a process, a program or a folder, which might not be the fuzzer's own. */
const NEVER_GIVEN = new Set(["caller", "env", "host", "location", "process", "launch", "path", "cwd", "from"]);
/** They may rightly never answer. */
export const WAITS = /wait|watch|ready|view\.|events\.read|logs|peek|subscribe/;

/** What the daemon will find. */
const NAMES = { agent: "a", agents: "a", conversation: "a", pane: "a", kind: "claude", time_zone: "UTC", since: "1d" };

function valueFor(random: Random, schema, key: string): unknown {
  const { def, bag } = schema._zod;
  const inner = (of) => valueFor(random, of, key);
  switch (def.type) {
    case "object":
      return Object.fromEntries(
        Object.entries(def.shape)
          .filter(([name, field]) => !NEVER_GIVEN.has(name) && (!field._zod.optin || random.chance(0.5)))
          .map(([name, field]) => [name, valueFor(random, field, name)]),
      );
    case "string":
      if (key in NAMES && random.chance(0.8)) return NAMES[key];
      return random.pick([() => `id${random.between(0, 3)}`, () => random.pick(PIECES), () => oddText(random)])();
    case "number": {
      const [least, most] = [bag.minimum ?? -1e300, bag.maximum ?? 1e300];
      return random.pick([least, most, Math.max(least, Math.min(most, random.between(0, 100)))]);
    }
    case "boolean":
      return random.chance(0.5);
    case "enum":
      return random.pick(Object.values(def.entries));
    case "literal":
      return random.pick(def.values);
    case "array":
      return times(size(random, 30) - 1, () => inner(def.element));
    case "union":
      return inner(random.pick(def.options));
    case "record":
      return Object.fromEntries([[random.pick(PIECES), inner(def.valueType)]]);
    default:
      return def.innerType || def.in ? inner(def.innerType ?? def.in) : oddValue(random);
  }
}

/** Whether the daemon would refuse this line, or do nothing beyond its own fleet. */
export function isSafe(line: Buffer): boolean {
  const request = decodeRequest(METHODS, line);
  if (!request || "error" in request) return true;
  const { method, params, from } = request;
  const isHarmless = METHODS[method].access === "read" || HARMLESS.test(method);
  return isHarmless && from === undefined && !Object.keys(params).some((key) => NEVER_GIVEN.has(key));
}

/** A call of one of these methods, with params that are valid, or nearly. Check it with `isSafe`. */
export function callFor(random: Random, methods = Object.keys(METHODS)) {
  const method = random.pick(methods);
  const params = valueFor(random, METHODS[method].params, "");
  return {
    id: `r${random.between(0, 2 ** 31)}`,
    method,
    params: random.chance(0.7) ? params : spoilValue(random, params),
  };
}
