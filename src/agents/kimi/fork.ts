import { readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { peekJson } from "../../system/files.ts";
import type { Forking } from "../forking.ts";
import { textAt } from "../json.ts";

export const kimiForking: Forking = {
  async copy({ source, cwd, run }) {
    const home = textAt(peekJson(join(dirname(source.path), "../../state.json")), "cwd");
    // The copy belongs to the same directory, and it refuses to resume a conversation anywhere else.
    if (home !== realpathSync(cwd))
      throw new RadarError(
        "unsupported",
        `Kimi Code forks a conversation only in its own directory, ${home}. Fork it there.`,
      );
    return /^Forked to (\S+)/m.exec(readFileSync(await run(["fork", source.id]), "utf8"))?.[1] ?? "";
  },
};
