import { headlessOn } from "../arguments.ts";
import type { Kind } from "../kind.ts";
import { FLAGS, opencodeFamily, SUBCOMMANDS } from "./family.ts";
import { opencodeScreen } from "./screen.ts";

export const opencode: Kind = {
  ...opencodeFamily({ name: "opencode", files: ["opencode"], folders: [".opencode"], firstAgent: "build" }, FLAGS),
  programs: ["opencode", "opencode2", "open-code"],
  brand: { mark: "□", logo: 0xe1a2, titleName: "oc" },
  npmPackage: "opencode-ai",
  isHeadless: headlessOn(FLAGS, "-v", `${SUBCOMMANDS} web`),
  oldest: "1.18.14",
  tested: "1.19.5",
  screen: opencodeScreen,
  titleMark: /^OC \| /,
  identityVariables: /^(AGENT|OPENCODE|OPENCODE_(PID|RUN_ID|PROCESS_ROLE))$/,
};
