import { shellQuote } from "../../system/programs.ts";
import { literal } from "./syntax.ts";

/** A shell line by which a pane has all its later output sent through a pipeline of programs. */
export function pipeOwnPane(tmux: string, pipeline: readonly (readonly string[])[]): string {
  const reader = `exec ${pipeline.map((argv) => argv.map(shellQuote).join(" ")).join(" | ")}`;
  // tmux expands it as a time, and then as a format.
  return `${shellQuote(tmux)} pipe-pane -O -t "$TMUX_PANE" ${shellQuote(literal(reader).replaceAll("%", "%%"))}`;
}
