// Puts a host's name before the names, ids and handles that come from it, and takes it off those that go to it.

import type { Call } from "../../../daemon/feature.ts";
import { RadarError } from "../../../model/errors.ts";
import { named, namedIfHandle } from "../../../protocol/fields.ts";
import type { Names } from "../../../protocol/method.ts";
import type { Agent } from "../../../protocol/views.ts";
import { qualified, qualifyAdvice, splitHost } from "../model/names.ts";

type Fields = Record<string, unknown>;
/** `rowNames`: where a row holds names. */
export function qualify(host: string, value: unknown, names: Names, rowNames: Names): unknown {
  if (Array.isArray(value)) return value.map((item) => qualify(host, item, names === "list" || names, rowNames));
  if (typeof value === "string")
    return names === true ? qualified(host, value) : names === "advice" ? qualifyAdvice(host, value) : value;
  if (typeof value !== "object" || value === null) return value;
  if (names === "row") return qualifyRow(host, value as Agent, rowNames);
  const copy: Fields = { ...value };
  for (const [key, inner] of typeof names === "object" ? Object.entries(names) : [])
    if (key in copy) copy[key] = qualify(host, copy[key], inner, rowNames);
  return copy;
}

export function qualifyRow(host: string, row: Agent, names: Names): Agent {
  // `start --all` acts on one machine, so here it would not bring this back.
  return { ...(qualify(host, row, names, names) as Agent), host, recoverable: false, stale: row.stale ?? false };
}

/** A workspace's name may hold a slash. Its handle also holds colons. */
const isHandle = (value: unknown): boolean => /^[^/]+\/[^/:]+:[^:]+:/.test(String(value));

type Asked = Pick<Call, "declared" | "params">;

/** What an optional field or a list holds. */
function innermost(schema: unknown): unknown {
  const { innerType, element } = (schema as { def: Fields }).def;
  return innerType || element ? innermost(innerType ?? element) : schema;
}

/** The parameters of this request that name something on a host. */
function namingKeys({ declared, params }: Asked): string[] {
  return Object.entries(declared?.params.shape ?? {}).flatMap(([key, schema]) => {
    const [value, field] = [(params as Fields)[key], innermost(schema)];
    return value !== undefined && (field === named || (field === namedIfHandle && isHandle(value))) ? key : [];
  });
}

/** The host whose agent, pane or worktree this request is about, going by its form alone. */
export function hostNamedIn(call: Asked): string | null {
  const fields = call.params as Fields;
  const [first] = namingKeys(call);
  return (first && splitHost([fields[first]].flat()[0])?.host) || null;
}

/** Sent to one host, a bare name in a list would mean that host's, and not this machine's. */
export function checkOneHost(call: Asked, isHost: (name: string | undefined) => boolean): void {
  const names = (call.params as Fields)[namingKeys(call)[0] ?? ""];
  const hosts = new Set(Array.isArray(names) ? names.map((name) => splitHost(name)?.host) : []);
  if (hosts.size > 1 && [...hosts].some(isHost))
    throw new RadarError("bad_params", "These are on different machines. Name those of one machine at a time.");
}

/** What is sent to the host: its own names, and nothing of the caller's environment or terminal. */
export function paramsFor(host: string, call: Asked): object {
  const { env: _env, caller: _caller, host: _host, ...sent } = call.params as Fields;
  const bare = (value: unknown): unknown => {
    const split = splitHost(value);
    if (!split) return value;
    if (split.host === host && !splitHost(split.name)) return split.name;
    throw new RadarError(
      "not_found",
      `${JSON.stringify(String(value).slice(0, 80))} is not on ${host}. A host gives only its own agents.`,
    );
  };
  for (const key of namingKeys(call)) {
    const value = sent[key];
    sent[key] = Array.isArray(value) ? value.map(bare) : bare(value);
  }
  return sent;
}
