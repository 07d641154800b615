import { constants } from "node:os";
import { Installation } from "./installation.js";

let current = null;
process.on("exit", () => current?.dispose());
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(signal, () => process.exit(128 + constants.signals[signal]));

/** Runs `use` in a new installation, which is removed afterwards, also on Ctrl-c or failure. */
export async function withInstallation(use) {
  current = new Installation();
  try {
    current.prepare();
    return await use(current);
  } finally {
    current.dispose();
    current = null;
  }
}
