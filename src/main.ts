// Picks an entry and loads only that.

import "./entries/keys.ts";
import { exitOnceFlushed, Output } from "./cli/output.ts";
import { leadingHost } from "./features/hosts/cli/flag.ts";

const argv = process.argv.slice(2);
const output = new Output(argv);

/** Returns whether the process is to stay. */
async function main(): Promise<boolean> {
  const only = argv.length === 1 ? argv[0] : undefined;
  if (only === "daemon") {
    await (await import("./entries/daemon.ts")).startDaemon();
    return true;
  }
  if (only === "indexer" && process.send) {
    await (await import("./entries/indexer.ts")).runIndexer();
    return true;
  }
  if (only === "usage-reader") return (await import("./entries/usage-reader.ts")).runUsageReader().then(() => false);
  const { host = "local", rest } = leadingHost(argv);
  const hasCommand = rest.some((word) => !/^(--(popup|json|version|print-config)|-V)$/.test(word));
  if (only === "bridge") await (await import("./features/hosts/cli/bridge.ts")).runBridge();
  else if (argv[0] === "bridge") await (await import("./features/hosts/cli/relay.ts")).runRelay(argv[1] ?? "");
  else if (!hasCommand && host !== "local")
    await (await import("./features/hosts/cli/on-host.ts")).runBareOn(host, rest);
  else if (rest.length === 0 || rest.join(" ") === "--popup")
    await (await import("./entries/dashboard.ts")).openDashboard({ popup: rest.length > 0 });
  else await (await import("./entries/cli.ts")).runCommandLine(hasCommand ? argv : rest, output);
  return false;
}

void main()
  .catch((error) => output.fail(error))
  .then((stays) => stays || exitOnceFlushed());
