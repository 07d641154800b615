// The only place where text becomes tmux syntax.
import { randomBytes } from "node:crypto";
import { shellQuote } from "../../system/programs.ts";

export type Command = readonly string[];

/** Marks the edges of fields and replies. No separator is safe, so it is one that no pane or name can know. */
export const MARK = `@${randomBytes(6).toString("base64url")}@`;

const PLAIN = /^[A-Za-z0-9 _./=:,@%-]*$/;

/** One word of tmux's command language, whatever bytes it holds. */
export function quote(word: string): string {
  if (PLAIN.test(word)) return `"${word}"`;
  const escaped = word.replace(/[^A-Za-z0-9 _./=:,@%-]+/gu, (run) =>
    Array.from(Buffer.from(run), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  );
  return `"${escaped}"`;
}

/** A sequence that stops at its first failure. */
export function script(commands: readonly Command[]): string {
  return commands.map((command) => command.map(quote).join(" ")).join(" ; ");
}

/** The same sequence as a client's arguments, where a final `;` would end the command. */
export function argvOf(commands: readonly Command[]): string[] {
  return commands.flatMap((command, index) => [
    ...(index > 0 ? [";"] : []),
    ...command.map((word) => word.replace(/;$/, "\\;")),
  ]);
}

/** For arguments that tmux expands as formats: names and start directories. */
export function literal(text: string): string {
  // A run of # before [ is left as it stands, doubled or not.
  return text.replace(/#+(?!#*\[)/g, (run) => run.repeat(2));
}

/** tmux 3.4 alone prints a backslash before whatever looks like a variable. This one shows whether it does. */
const CANARY = "$_";
const withoutEscapes = (field: string): string => field.replace(/\\(?=\$[A-Za-z_{])/g, "");

/** A format that prints one record, tagged so that it can be told from the output around it. */
export function recordFormat(tag: string, variables: readonly string[]): string {
  return `${MARK}${MARK}${CANARY}${MARK}${tag}${variables.map((variable) => `${MARK}#{${variable}}`).join("")}${MARK}`;
}

export interface OutputRecord {
  tag: string;
  fields: string[];
  /** What was printed between this record and the next. */
  body: string;
}

export function parseRecords(output: string): OutputRecord[] {
  return `\n${output}`
    .split(`\n${MARK}${MARK}`)
    .slice(1)
    .map((text) => {
      const [canary, tag = "", ...fields] = text.split(MARK);
      const body = fields.pop()?.slice(1) ?? "";
      return { tag, fields: canary === CANARY ? fields : fields.map(withoutEscapes), body };
    });
}

/** A shell line by which a pane has all its later output sent through a pipeline of programs. */
export function pipeOwnPane(tmux: string, pipeline: readonly (readonly string[])[]): string {
  const reader = `exec ${pipeline.map((argv) => argv.map(shellQuote).join(" ")).join(" | ")}`;
  // tmux expands it as a time, and then as a format.
  return `${shellQuote(tmux)} pipe-pane -O -t "$TMUX_PANE" ${shellQuote(literal(reader).replaceAll("%", "%%"))}`;
}
