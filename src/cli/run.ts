import { BRAND_COLOURS } from "../agents/summary.ts";
import { Daemon } from "../client/daemon.ts";
import type { Context } from "../commands/command.ts";
import { RadarError } from "../model/errors.ts";
import { currentBuild } from "../system/build.ts";
import { resolvePaths } from "../system/paths.ts";
import { sanitise } from "../terminal/text.ts";
import { needTerminal, type Output } from "./output.ts";
import type { Help, Invocation } from "./parse.ts";

async function confirm(question: string): Promise<void> {
  const { createInterface } = await import("node:readline");
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const reply = await new Promise<string>((resolve) =>
    lines.on("close", () => resolve("")).question(`${sanitise(question)} [y/N] `, resolve),
  );
  lines.close();
  if (!/^y(es)?$/i.test(reply.trim())) throw new RadarError("declined", "Nothing was done.");
}

async function printConfig(output: Output): Promise<void> {
  const { loadConfig, printConfig } = await import("../config/load.ts");
  const { config, problems, broken } = loadConfig(resolvePaths().configFile);
  if (broken) throw new RadarError("bad_settings", problems.join(" "));
  for (const problem of problems) output.note(problem);
  config.brands = { ...BRAND_COLOURS, ...config.brands };
  await output.print({ json: { config }, text: printConfig(config).trimEnd() });
}

export interface Program extends Pick<Context, "sets" | "facts" | "openDashboard"> {
  parse(argv: readonly string[]): Invocation | Help;
}

export async function runCli(argv: readonly string[], output: Output, { parse, ...lent }: Program): Promise<void> {
  if (argv[0] === "__complete") {
    output.json = false;
    return output.print({ json: {}, text: await (await import("./complete.ts")).complete(lent.sets, argv.slice(1)) });
  }
  const [only, ...more] = argv.filter((word) => word !== "--json");
  if (only === "--print-config" && more.length === 0) return printConfig(output);
  if ((only === "--version" || only === "-V") && more.length === 0) {
    const { version } = currentBuild();
    return output.print({ json: { version }, text: version });
  }

  const parsed = parse(argv);
  if ("help" in parsed) return output.print({ json: parsed, text: parsed.help });
  const { command, input, yes, json } = parsed;
  output.json = json;
  const question = !yes && process.stdin.isTTY && process.stdout.isTTY && command.confirm?.(input);
  if (question) await confirm(question);
  const context: Context = {
    daemon: new Daemon(),
    note: (message) => output.note(message),
    emit: (outcome) => output.print(outcome),
    needTerminal,
    ...lent,
  };
  try {
    const outcome = await command.run(input, context);
    if (outcome) await output.print(outcome);
  } finally {
    context.daemon.close();
  }
}
