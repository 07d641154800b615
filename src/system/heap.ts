import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

let collect: (() => void) | undefined;

/** The daemon has no memory reducer, so an idle one would keep the garbage of a large reply for good. */
export function collectGarbage(): void {
  if (!collect) {
    setFlagsFromString("--expose-gc");
    collect = runInNewContext("gc") as () => void;
  }
  // The first frees pages only as it sweeps them, and the second compacts what that left.
  collect();
  collect();
}
