// `radar ls [--json]`, which scripts run all day. It is bundled on its own: loading the parser, the other commands
// and a dozen shared chunks takes longer than the listing.
import { Daemon } from "../client/daemon.ts";
import { list } from "../commands/list.ts";
import { exitOnceFlushed, needTerminal, Output } from "./output.ts";

const output = new Output(process.argv.slice(2));

void list
  .run(
    {},
    {
      daemon: new Daemon(),
      note: (message) => output.note(message),
      emit: (outcome) => output.print(outcome),
      needTerminal,
      openDashboard: async () => {},
    },
  )
  .then((outcome) => outcome && output.print(outcome))
  .catch((error) => output.fail(error))
  .then(exitOnceFlushed);
