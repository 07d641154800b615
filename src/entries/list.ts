// `radar ls [--json]`, which scripts run all day. It is bundled on its own: loading the parser, the other commands
// and a dozen shared chunks takes longer than the listing.

import { exitOnceFlushed, Output } from "../cli/output.ts";
import { Daemon } from "../client/daemon.ts";
import { listOnce } from "../commands/list-once.ts";
import { FACTS } from "./facts.ts";

const output = new Output(process.argv.slice(2));

void listOnce(undefined, { daemon: new Daemon(), facts: FACTS, note: (message) => output.note(message) })
  .then((outcome) => output.print(outcome))
  .catch((error) => output.fail(error))
  .then(exitOnceFlushed);
