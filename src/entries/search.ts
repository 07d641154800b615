// `radar history search WORD… [--json]`. Like `radar ls`, it is bundled on its own, and loads no parser or other command.

import { exitOnceFlushed, Output } from "../cli/output.ts";
import { Daemon } from "../client/daemon.ts";
import { showHistory } from "../features/conversations/commands/history-output.ts";

const argv = process.argv.slice(2);
const output = new Output(argv);
const words = argv.slice(2).filter((word) => word !== "--json");

void showHistory({ words }, { daemon: new Daemon(), note: (message) => output.note(message) })
  .then((outcome) => output.print(outcome))
  .catch((error) => output.fail(error))
  .then(exitOnceFlushed);
