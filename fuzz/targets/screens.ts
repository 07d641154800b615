// Every kind's screen rules, on its recordings spoiled in every way, in a pane of up to 1,000 × 300.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { callOf } from "../../src/agents/calls.ts";
import { KINDS, kindNamed } from "../../src/agents/kinds.ts";
import { readScreen } from "../../src/model/screen/read.ts";
import { withRequest } from "../../src/model/screen/request.ts";
import { resetTime } from "../../src/model/screen/reset-time.ts";
import { parseSavedScreen } from "../../src/model/screen/saved.ts";
import { screenFromCapture } from "../../src/model/screen/styled.ts";
import { styledLines } from "../../src/terminal/sgr.ts";
import { size, spoilRows, spoilText } from "../mutate.ts";
import { type Context, must, type Random } from "../worker.ts";

const [COLUMNS, ROWS] = [1000, 300];
const STYLES = ["0", "2", "7", "22", "44", "38;2;1;2;3", "48;5", "48:2::1:2:3", ";"].map((codes) => `\x1b[${codes}m`);

export default function open({ root, count }: Context) {
  const data = join(root, "test/screens/data");
  const recordings = readdirSync(data).flatMap((kind) =>
    readdirSync(join(data, kind)).map((file) => ({
      kind,
      ...parseSavedScreen(readFileSync(join(data, kind, file), "utf8")),
    })),
  );
  return {
    slowMs: 250,
    make(random: Random) {
      let { kind, title, lines } = random.pick(recordings);
      const change = (row: string): string =>
        random.pick([
          () => spoilText(random, row, COLUMNS),
          () => spoilText(random, row, COLUMNS),
          () => random.pick(random.pick(recordings).lines) ?? "",
          () => row.replace(/(?<= )(?=\S)/g, () => random.pick(STYLES)),
        ])();
      for (let left = size(random, 20); left > 0; left--) lines = spoilRows(random, lines, change, ROWS).slice(-ROWS);
      if (random.chance(0.2)) title = spoilText(random, title, 200);
      if (random.chance(0.2)) kind = random.pick(KINDS).name;
      const columns = random.chance(0.1) ? random.between(1, 60) : COLUMNS;
      const rows = lines.flatMap((row) => row.split(/[\r\n]+/)).slice(-ROWS);
      return { label: kind, title, text: rows.map((row) => row.slice(0, columns)).join("\n") };
    },
    check({ label, title, text }) {
      const { screen, input, tested } = kindNamed(label);
      const reading = readScreen(screen, screenFromCapture(title, text));
      count(reading.activity ?? "unknown");
      must(tested || reading.activity !== "idle", `${label} is idle by an untested rule`);
      must(reading.activity === "blocked" || !reading.dialog, `${label} has a dialog and is not blocked`);
      must(!Number.isNaN(reading.background), `${label} counts background commands as NaN`);
      must(!Number.isNaN(resetTime(reading.detail ?? "", 0)), "a reset time is NaN");
      withRequest(reading, [{ call: callOf("bash", { command: text.slice(-2000) }) }]);
      input?.hookRefusal?.(reading.transcript);
      parseSavedScreen(text);
      styledLines(text);
    },
  };
}
