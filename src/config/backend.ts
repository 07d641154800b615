// Which multiplexer holds Radar's agents.
import { RadarError } from "../model/errors.ts";
import { suggestion } from "../model/names.ts";
import { type Env, resolvePaths } from "../system/paths.ts";
import { loadConfig } from "./load.ts";
import { BACKENDS, type Config } from "./schema.ts";

type Backend = (typeof BACKENDS)[number];

export function backendOf({ daemon }: Config, env: Env = process.env): Backend {
  const given = env.RADAR_CONTROL_BACKEND?.trim().toLowerCase();
  const backend = given ? BACKENDS.find((name) => name === given) : daemon.backend;
  if (backend) return backend;
  throw new RadarError(
    "bad_backend",
    `RADAR_CONTROL_BACKEND is ${JSON.stringify(given)}, and must be ${BACKENDS.join(" or ")}.${suggestion(given ?? "", BACKENDS)}`,
  );
}

/** The one that a daemon started from here would use. */
export function chosenBackend(): Backend {
  return backendOf(loadConfig(resolvePaths().configFile).config);
}
