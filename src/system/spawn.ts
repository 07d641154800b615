import { spawn as spawnChild } from "node:child_process";
import { RadarError } from "../model/errors.ts";

/** Node's own, except that with no descriptor to spare it throws, where Node returns a child that has no pipes. */
export const spawn = ((...args: Parameters<typeof spawnChild>) => {
  const child = spawnChild(...args);
  if (child.stdio) return child;
  child.on("error", () => {});
  throw new RadarError("EMFILE", `Radar has no file descriptor left to run ${args[0]} with. Raise "ulimit -n".`);
}) as typeof spawnChild;
