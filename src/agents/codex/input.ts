import { join } from "node:path";
import { parse } from "smol-toml";
import type { AgentSetup, InputSpec, Keymap } from "../../model/input.ts";
import { firstKey } from "../../model/key-bytes.ts";
import { attempt } from "../../model/values.ts";
import { field } from "../json.ts";
import { codexHome, configLayers } from "./settings.ts";

type Setup = Pick<AgentSetup, "env" | "cwd" | "args">;

/**
 * Enter joins a prompt to the running turn, and also approves. Tab is safe, but keeps the prompt for the next turn.
 * So a launch binds a second key to what Enter does in the input box, one that no keyboard has.
 */
const STEER_OVERRIDE = 'tui.keymap.global.submit=["enter","f24"]';
const F24 = "\x1b[57387u";

function valuesOf(args: readonly string[], short: string, long: string): string[] {
  return args.flatMap((word, index) => {
    if (word === short || word === long) return args[index + 1] ?? [];
    return word.startsWith(`${long}=`) ? word.slice(long.length + 1) : [];
  });
}

/** A value that is no TOML is a string. */
function parseOverride(override: string): unknown {
  const quoted = override.replace(/=(.*)/s, (_, value) => `=${JSON.stringify(value.trim())}`);
  return attempt(() => parse(override)) ?? attempt(() => parse(quoted));
}

/** The user's bindings, as `context.action` to key names, from every layer of settings. */
function userBindings({ env, cwd, args }: Setup): Map<string, unknown[]> {
  const files = configLayers(env, cwd, valuesOf(args, "-p", "--profile"));
  const overrides = valuesOf(args, "-c", "--config").filter((override) => override !== STEER_OVERRIDE);
  const layers = [...files.map(({ values }) => values), ...overrides.map(parseOverride)];
  return new Map(
    layers.flatMap((layer) =>
      Object.entries(field(layer, "tui", "keymap") ?? {}).flatMap(([context, actions]) =>
        Object.entries(actions ?? {}).map(([action, keys]) => [`${context}.${action}`, [keys].flat()] as const),
      ),
    ),
  );
}

const isTaken = (bindings: Map<string, unknown[]>, key: string, but = /^$/): boolean =>
  [...bindings].some(([name, keys]) => !but.test(name) && keys.some((one) => String(one).toLowerCase() === key));

/** The arguments that give a launch its steering key, unless the user has a submit key of their own. */
export function steerArguments(setup: Setup): string[] {
  const bindings = userBindings(setup);
  const isFree = !bindings.has("composer.submit") && !bindings.has("global.submit") && !isTaken(bindings, "f24");
  return isFree && !setup.args.includes(STEER_OVERRIDE) ? ["-c", STEER_OVERRIDE] : [];
}

function keymap(setup: AgentSetup): Keymap {
  const bindings = userBindings(setup);
  const composer = (action: string): unknown[] | undefined =>
    bindings.get(`composer.${action}`) ?? bindings.get(`global.${action}`);
  const hasTab = (composer("queue") ?? ["tab"]).includes("tab") && !isTaken(bindings, "tab", /\.queue$/);
  return {
    submit: [
      ...(setup.args.includes(STEER_OVERRIDE) ? [{ bytes: F24, safe: true }] : []),
      ...(hasTab ? [{ bytes: "\t", safe: true, onlyPrompts: true }] : []),
      ...firstKey(composer("submit") ?? ["enter"]).map((bytes) => ({ bytes, safe: false })),
    ],
    interrupt: firstKey(bindings.get("chat.interrupt_turn") ?? ["esc"]),
    file: join(codexHome(setup.env), "config.toml"),
  };
}

export const codexInput: InputSpec = {
  enterPauseMs: 0,
  bearsRepeats: true,
  keymap,
  openField: "Tab",
  hookRefusal(transcript) {
    const notice = transcript.slice(transcript.lastIndexOf("\n› "));
    const [, title, reason] = /^• (Blocked by hook|Hook stopped)\n?(?: +└ (.+(?:\n {4}.+)*))?/m.exec(notice) ?? [];
    return reason?.replace(/\s+/g, " ") ?? title ?? null;
  },
};
