// `radar ls [--json]`, which scripts run all day. It is bundled on its own: loading the parser, the other commands
// and a dozen shared chunks takes longer than the listing.
import { Daemon } from "../client/daemon.ts";
import { listOnce } from "../commands/list-once.ts";
import { exitOnceFlushed, Output } from "./output.ts";

const output = new Output(process.argv.slice(2));

void listOnce(undefined, { daemon: new Daemon(), note: (message) => output.note(message) })
  .then((outcome) => output.print(outcome))
  .catch((error) => output.fail(error))
  .then(exitOnceFlushed);
