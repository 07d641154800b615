import { AGENT, type Command, command, flag, integer, option, optionalArgument, usageError } from "./command.ts";
import { agentLine, agentSheet, explanationText, plainLines } from "./format/agent.ts";
import { listOnce } from "./list-once.ts";

export const LINES = integer("N", "only the last N lines");

const list = command({
  name: "agent list",
  aliases: ["ls"],
  summary: "List the agents, those that need you first",
  example: "--format status",
  access: "read",
  input: {
    format: option("FORMAT", "status: one line of counts, for a status bar or a prompt", ["table", "status"]),
    watch: flag("a compact list that stays current, for a spare pane"),
  },
  async run({ format, watch }, context) {
    if (watch && format) throw usageError("Give --watch or --format, not both.");
    return watch ? (await import("./watch.ts")).watchFleet(context) : listOnce(format, context);
  },
});

const get = command({
  name: "agent get",
  summary: "Show one agent",
  example: "fix-login --json",
  access: "read",
  input: { agent: AGENT },
  async run({ agent }, { daemon, facts }) {
    const json = await daemon.call("radar.agent.get", { agent, details: true });
    return { json, text: agentSheet(json.agent, facts) };
  },
});

const explain = command({
  name: "agent explain",
  summary: "Show which evidence decided an agent's state, or read a saved screen",
  example: "fix-login",
  access: "read",
  input: {
    agent: optionalArgument("NAME", AGENT.summary),
    file: option("FILE", "a saved screen, with `title: …` as its first line"),
    kind: option("KIND", "whose screen it is, if the file does not say"),
    save: option("FILE", "also write its screen and this evidence to a file, to attach to a bug report"),
  },
  async run({ agent, file, kind, save }, { daemon, note }) {
    if (agent !== undefined && file === undefined && kind === undefined) {
      const asked = save === undefined ? { agent } : { agent, report: true };
      const { report, ...json } = await daemon.call("radar.agent.explain", asked);
      if (save === undefined) return { json, text: explanationText(json) };
      const saved = (await import("./saved-screen.ts")).saveReport(save, report);
      note(`Saved ${saved}. Radar masks the secrets that it can recognise, so read it before you share it.`);
      return { json: { ...json, saved }, text: explanationText(json) };
    }
    if (agent !== undefined || file === undefined || save !== undefined)
      throw usageError("Give an agent's NAME, which --save needs, or else --file and --kind.");
    const { explainSavedScreen } = await import("./saved-screen.ts");
    const json = await explainSavedScreen(file, kind, note);
    return { json, text: explanationText(json) };
  },
});

const read = command({
  name: "agent read",
  summary: "Print an agent's screen, its recent output or its last answer",
  example: "fix-login --source answer",
  access: "read",
  input: {
    agent: AGENT,
    source: option("SOURCE", "what to read (default: recent)", ["visible", "recent", "recent-unwrapped", "answer"]),
    lines: LINES,
  },
  async run(params, { daemon, note }) {
    const json = await daemon.call("radar.agent.read", params);
    const now = json.turn === null ? null : (await daemon.call("radar.agent.get", { agent: params.agent })).agent.turn;
    if (now !== null && now !== json.turn)
      note(`This is the answer of turn ${json.turn}. Turn ${now} has given none yet.`);
    return { json, text: plainLines(json.text) };
  },
});

export const events = command({
  name: "events",
  summary: "Print every change as it happens, one to a line",
  example: "--json",
  access: "read",
  input: {},
  async run(_input, { daemon, emit, note }) {
    const { follow } = await import("../client/follow.ts");
    // A daemon that cannot start is an error here, not something to wait for.
    (await daemon.client()).close();
    const stamp = (text: string): string => `${new Date().toISOString()} ${text}`;
    let pause = (_paused: boolean): void => {};
    let down = false;
    const send = (json: object, lines: string[]): void => {
      pause(true);
      void emit({ json, text: lines.map(stamp).join("\n") }).then(() => pause(false));
    };
    await follow(
      {
        onConnected(client) {
          down = false;
          pause = (paused) => client.setPaused(paused);
        },
        onPush(push) {
          if (push.type === "snapshot") send(push, push.agents.map(agentLine));
          else if (push.type === "attention") send(push, [`${push.agent.name} needs you`]);
          else send(push, [...push.changed.map(agentLine), ...push.removed.map((id) => `${id} was forgotten`)]);
        },
        onDown({ message }) {
          if (!down) note(`${message} Waiting for it to come back.`);
          down = true;
        },
      },
      new AbortController().signal,
    );
    return null;
  },
});

export const INSPECT: Command[] = [list, get, explain, read];
