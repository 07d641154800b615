import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type FlagSpec, withoutFlags } from "../arguments.ts";
import type { Forking } from "../forking.ts";

export const ompForking = (flags: FlagSpec): Forking => ({
  async copy({ source, args, folder, run }) {
    // It chooses the copy's id itself, and tells only an extension.
    const [extension, idFile] = [join(folder, "tell-id.js"), join(folder, "id")];
    await writeFile(
      extension,
      `import { writeFileSync } from "node:fs";
export default (omp) => omp.on("session_start", (_, { sessionManager }) => writeFileSync(${JSON.stringify(idFile)}, sessionManager.getSessionId()));`,
    );
    // This mode ends with its input. It keeps its arguments, as it will not start without a model that they may provide.
    await run([
      ...withoutFlags(flags, args, "--trusted-extension"),
      "-e",
      extension,
      "--fork",
      source.path,
      "--mode",
      "rpc",
    ]);
    return readFile(idFile, "utf8");
  },
  staying: (args) => withoutFlags(flags, args, "--cwd --session-dir"),
});
