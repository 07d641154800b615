// Radar's Pi extension.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { withoutTilde } from "../../model/words.ts";
import { type Pi, reportOn } from "./reporter.ts";

function home(): string {
  const given = process.env.PI_CODING_AGENT_DIR;
  return given ? resolve(withoutTilde(given, homedir())) : join(homedir(), ".pi", "agent");
}

export default function radar(pi: Pi): void {
  reportOn(pi, { kind: "pi", home });
}
