import { firstRecord } from "../../system/tail.ts";
import { type FlagSpec, parseArguments, withoutFlags } from "../arguments.ts";
import type { Forking } from "../forking.ts";
import { textAt } from "../json.ts";

/** The flags that `exec` shares, and that say which model and provider the copy is saved with. */
const SETTINGS = /^(-[cmp]|--(config|model|profile|oss|local-provider|enable|disable))$/;

export const codexForking = (flags: FlagSpec): Forking => ({
  async copy({ source, args, run }) {
    const settings = parseArguments(flags, args).flags.flatMap(({ name, words }) => (SETTINGS.test(name) ? words : []));
    const output = await run(["exec", ...settings, "fork", "--skip-git-repo-check", "--json", source.id]);
    return textAt(firstRecord(output), "thread_id") ?? "";
  },
  discard: (id, { run }) => run(["delete", "--force", id]),
  staying: (args) => withoutFlags(flags, args, "-C --cd"),
});
