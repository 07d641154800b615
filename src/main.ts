// Picks an entry and loads only that.
import { exitOnceFlushed, Output } from "./cli/output.ts";

const argv = process.argv.slice(2);
const output = new Output(argv);

/** Returns whether the process is to stay. */
async function main(): Promise<boolean> {
  const only = argv.length === 1 ? argv[0] : undefined;
  if (only === "daemon") {
    await (await import("./daemon/run.ts")).runDaemon();
    return true;
  }
  if (argv.length === 0 || only === "--popup")
    await (await import("./cli/open-dashboard.ts")).openDashboard({ popup: only !== undefined });
  else await (await import("./cli/run.ts")).runCli(argv, output);
  return false;
}

void main()
  .catch((error) => output.fail(error))
  .then((stays) => stays || exitOnceFlushed());
