// Kilo is a fork of OpenCode, with the same screen, plugins and database.
import { type FlagSpec, headlessOn } from "../arguments.ts";
import type { Kind } from "../kind.ts";
import { FLAGS as OPENCODE_FLAGS, opencodeFamily, SUBCOMMANDS } from "../opencode/family.ts";
import { opencodeScreen } from "../opencode/screen.ts";

const FLAGS: FlagSpec = {
  ...OPENCODE_FLAGS,
  switches: `${OPENCODE_FLAGS.switches} --cloud-fork`,
  once: `${OPENCODE_FLAGS.once} --cloud-fork`,
};

export const kilo: Kind = {
  ...opencodeFamily(
    {
      name: "kilo",
      files: ["opencode", "kilo"],
      folders: [".kilocode", ".kilo"],
      firstAgent: "code",
    },
    FLAGS,
    // Its turns would otherwise run in `kilo daemon`, if that is up: without Radar's plugin, and on after a stop.
    { KILO_NO_DAEMON: "1" },
  ),
  programs: ["kilo", "kilo-code", "kilocode"],
  brand: { logo: 0xe1a7, colour: "#9a9808", titleName: "kilo cli" },
  npmPackage: "@kilocode/cli",
  isHeadless: headlessOn(
    FLAGS,
    "-v",
    `${SUBCOMMANDS} console cloud roll-call profile remote daemon config worktree help`,
  ),
  tested: "7.7.7",
  oldest: "7.7.7",
  screen: opencodeScreen,
  startMs: 30_000,
  titleMark: /^Kilo CLI \| /,
  identityVariables: /^(KILO|KILOCODE|KILO_(PID|RUN_ID|PROCESS_ROLE))$/,
};
