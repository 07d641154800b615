// A viewer is a throwaway session that shows one linked window, with its own keys and status line.

import { type Intent, intentOfStatus } from "../../model/hop.ts";
import type { Ribbon } from "../../model/ribbon.ts";
import type { Subject, ViewerOptions, Viewers } from "../viewers.ts";
import { HOLD_FOREVER, RELAY, uniqueName, VIEWER_PREFIX } from "./names.ts";
import type { Requests } from "./requests.ts";
import { type Command, script } from "./syntax.ts";
import { BARE_KEY_TABLE, KEY_TABLE, keyTables } from "./viewer-keys.ts";

// The right part is drawn last, so the way back survives a narrow terminal.
const RIBBON =
  "#[bold] #{@radar_left} #[nobold,align=right]#{?#{@radar_urgent},#[noreverse]#[bold] #{@radar_urgent} #[default],} #{@radar_right} ";

const setting = (viewer: string, options: Record<string, string>): Command[] =>
  Object.entries(options).map(([name, value]) => ["set", "-t", `=${viewer}:`, "--", name, value]);

/** The status line reads `#[` in an option's value as a style. */
const asText = (text: string): string => text.replaceAll("#", "##");

const ribbonSetting = (viewer: string, { left, urgent, right, flash }: Ribbon): Command[] =>
  setting(viewer, {
    "@radar_left": asText(left),
    "@radar_urgent": asText(urgent),
    "@radar_right": asText(right),
    "status-style": flash ? "fg=cyan,reverse,underscore" : "reverse",
  });

function showing(viewer: string, subject: Subject): Command[] {
  const window = `=${viewer}:^`;
  const kind = setting(viewer, { "@radar_agent": subject.isAgent ? "1" : "" });
  if ("argv" in subject)
    return [...kind, ["new-window", "-k", "-t", window, "-n", RELAY, "--", "env", "-u", "TMUX", ...subject.argv]];
  const { pane, tab } = subject;
  const zoom = [
    ["resize-pane", "-Z", "-t", pane.id],
    ["set", "-w", "-t", pane.id, "@radar_zoomed", "1"],
  ];
  return [
    ...kind,
    ["if", "-F", "-t", window, `#{!=:#{window_id},${tab}}`, script([["link-window", "-k", "-s", tab, "-t", window]])],
    ["select-pane", "-t", pane.id],
    ["if", "-F", "-t", pane.id, "#{&&:#{!=:#{window_panes},1},#{==:#{window_zoomed_flag},0}}", script(zoom)],
  ];
}

export class TmuxViewers implements Viewers {
  onIntent = (_viewer: string, _intent: Intent): void => {};
  readonly intentOf = intentOfStatus;
  /** The keys last bound, and the instance of the server that has them. */
  private bound = "";

  constructor(private readonly requests: Requests) {}

  async open(subject: Subject, options: ViewerOptions): Promise<{ id: string; argv: string[] }> {
    const { keys, ribbon, borrowed, trueColour } = options;
    const id = uniqueName(VIEWER_PREFIX);
    const target = `=${id}:`;
    const wanted = (await this.requests.birth()) + JSON.stringify(keys);
    if (wanted !== this.bound) {
      const version = await this.requests.run([["display", "-p", "#{version}"]]);
      await this.requests.run(keyTables(keys, version.trim()));
    }
    this.bound = wanted;

    const throwaway = ["set", "-t", target, "destroy-unattached", "on"];
    const setUp = [
      ["new-session", "-d", "-E", "-s", id, "--", ...HOLD_FOREVER],
      ...setting(id, {
        "key-table": options.bare ? BARE_KEY_TABLE : KEY_TABLE,
        prefix: "None",
        prefix2: "None",
        // A bare viewer asks for the mouse only if its agent does, which tells the one around it what to do with the wheel.
        mouse: options.bare ? "off" : "on",
        // Otherwise a bound key that arrives in a burst goes to the agent.
        "assume-paste-time": "0",
        // `detach-client -E` runs its command through this shell.
        "default-shell": "/bin/sh",
        "detach-on-destroy": borrowed ? "off" : "on",
        status: options.bare ? "off" : "on",
        "status-interval": "0",
        "status-format[0]": RIBBON,
        "@radar_back": borrowed?.pane ?? "",
      }),
      ...ribbonSetting(id, ribbon),
      ...showing(id, subject),
      // Without it the session would end with its agent, and tmux would put the client in any other.
      ...(borrowed ? [["new-window", "-d", "-t", `${target}99`, "-n", RELAY, "--", ...HOLD_FOREVER]] : []),
      ...(borrowed ? [["switch-client", "-E", "-c", borrowed.name, "-t", target], throwaway] : []),
    ];
    await this.about(subject, setUp).catch(async (error) => {
      await this.close(id);
      throw error;
    });
    const features = ["-T", trueColour ? "extkeys,RGB" : "extkeys"];
    const attach = [...this.requests.client(), ...features, "attach", "-E", "-t", target, ";", ...throwaway];
    return { id, argv: borrowed ? [] : attach };
  }

  async show(viewer: string, subject: Subject, ribbon: Ribbon): Promise<void> {
    await this.about(subject, [...showing(viewer, subject), ...ribbonSetting(viewer, ribbon)]);
  }

  async setRibbon(viewer: string, ribbon: Ribbon): Promise<void> {
    await this.requests.run(ribbonSetting(viewer, ribbon));
  }

  async leave(viewer: string, client: string): Promise<void> {
    const back = (await this.requests.run([["show", "-v", "-t", `=${viewer}:`, "@radar_back"]])).trim();
    await this.requests.close(
      back ? ["switch-client", "-E", "-c", client, "-t", back] : ["detach-client", "-t", client, "-E", "true"],
    );
  }

  async close(viewer: string): Promise<void> {
    await this.requests.close(["kill-session", "-t", `=${viewer}`]).catch(() => {});
  }

  tidy(): Promise<void> {
    return this.requests.onUnseenWindows("#{@radar_zoomed}", (window) =>
      this.requests.run([
        ["if", "-F", "-t", window, "#{window_zoomed_flag}", script([["resize-pane", "-Z", "-t", window]])],
        ["set", "-wu", "-t", window, "@radar_zoomed"],
      ]),
    );
  }

  private about(subject: Subject, commands: Command[]): Promise<string> {
    return "pane" in subject ? this.requests.guarded(subject.pane, commands) : this.requests.run(commands);
  }
}
