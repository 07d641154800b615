// `radar [--popup]`. It is bundled on its own: the command line's forty shared chunks would delay the first frame.

import "./keys.ts";
import { exitOnceFlushed, Output } from "../cli/output.ts";
import { openDashboard } from "./dashboard.ts";

const output = new Output([]);

void openDashboard({ popup: process.argv.includes("--popup") })
  .catch((error) => output.fail(error))
  .then(exitOnceFlushed);
