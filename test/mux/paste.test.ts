import { expect, test } from "vitest";
import { TmuxServer } from "../../src/mux/tmux/server.ts";
import { startFleet } from "../support/fleet.ts";

// The contract's test pastes control characters through whichever tmux is installed, which is only ever one of these.
test.each([
  ["3.6", "[-dpr]", ["-dr", "-drp"]],
  ["3.7", "[-dprS]", ["-drS", "-drpS"]],
])("a paste is asked of tmux %s in the way that escapes nothing", async (_version, usage, flags) => {
  const { home } = startFleet();
  const sent = [];
  const run = async (commands) => {
    sent.push(...commands);
    return `paste-buffer (pasteb) ${usage} [-s separator] [-b buffer-name] [-t target-pane]\n`;
  };
  const mux = new TmuxServer({ name: "t", socket: "", own: false, transport: { run }, scratch: () => home });
  for (const bracketed of [false, true]) await mux.paste({ serverBirth: "1-1", id: "%0" }, ["\x1b"], bracketed);
  expect(sent.flatMap(([name, given]) => (name === "paste-buffer" ? given : []))).toEqual(flags);
  expect(sent.filter(([name]) => name === "list-commands")).toHaveLength(1);
});
