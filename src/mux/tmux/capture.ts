// Before 3.6, tmux never frees a screen that it prints to a control client. One that goes through a buffer is freed.
import type { Command } from "./syntax.ts";

const BUFFER = "_radar_screen";
const SAMPLE = "\\\t\x1b$x";

/** Its output tells `bufferDecoder` what this server needs. */
export const PROBE: Command[] = [
  ["display", "-p", "#{version}"],
  ["set-buffer", "-b", BUFFER, SAMPLE],
  ["show-buffer", "-b", BUFFER],
  ["delete-buffer", "-b", BUFFER],
];

const LETTERS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", r: "\r", t: "\t", v: "\v", "\\": "\\", $: "$" };

function unescaped(text: string): string {
  return text.replace(/\\([0-7]{3}|.)/g, (whole, code: string) =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (LETTERS[code] ?? whole),
  );
}

export type Decoder = (shown: string) => string;

/** What undoes `show-buffer`'s escapes, which differ by version. Null where screens are to be printed directly. */
export function bufferDecoder(probed: string): Decoder | null {
  const [version = "", shown = ""] = probed.split("\n");
  if (!/^3\.[0-5](?!\d)/.test(version)) return null;
  return [(text: string) => text, unescaped].find((decode) => decode(shown) === SAMPLE) ?? null;
}

const printsScreen = ([name, flags]: Command): boolean => name === "capture-pane" && !!flags?.startsWith("-p");

/** The same commands by way of a buffer, and the places among them of those that show it. */
export function throughBuffer(commands: readonly Command[]): { commands: readonly Command[]; shown: number[] } {
  // What `if` runs answers too, and would shift the places.
  if (!commands.some(printsScreen) || commands.some(([name]) => name === "if")) return { commands, shown: [] };
  const rewritten = commands.flatMap((command) =>
    printsScreen(command)
      ? [
          ["capture-pane", `-${command[1]?.slice(2)}b`, BUFFER, ...command.slice(2)],
          ["show-buffer", "-b", BUFFER],
        ]
      : [command],
  );
  const shown = rewritten.flatMap(([name], index) => (name === "show-buffer" ? index : []));
  return { commands: [...rewritten, ["delete-buffer", "-b", BUFFER]], shown };
}
