// A viewer is a throwaway session that shows one linked window, with its own keys and status line.
import type { ClientInfo, PaneInfo } from "../multiplexer.ts";
import type { Command } from "./syntax.ts";

const RIBBON = "#[bold] #{@radar_title} #[nobold,align=right]Ctrl-q back ";

/** `client`: one that is already attached, and returns to where it was instead of detaching. */
export function viewerSetup(target: string, pane: PaneInfo, title: string, client: ClientInfo | null): Command[] {
  const options = {
    "key-table": "radar",
    prefix: "None",
    prefix2: "None",
    // Otherwise a bound key that arrives in a burst goes to the agent.
    "assume-paste-time": "0",
    // `detach-client -E` runs its command through this shell.
    "default-shell": "/bin/sh",
    "detach-on-destroy": client ? "off" : "on",
    status: "on",
    "status-interval": "0",
    "status-style": "reverse",
    "status-format[0]": RIBBON,
    "@radar_title": title.replaceAll("#", "##"),
    "@radar_back": client?.pane ?? "",
  };
  return [
    ...Object.entries(options).map(([name, value]) => ["set", "-t", target, "--", name, value]),
    ["link-window", "-k", "-s", pane.tab, "-t", `${target}^`],
    ["select-pane", "-t", pane.id],
  ];
}
