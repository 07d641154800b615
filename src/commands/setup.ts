// What these need is loaded only when they run, to keep every other command quick to start.
import { ANY_INTEGRATED, INTEGRATED } from "../agents/summary.ts";
import { webFlags } from "../model/web-address.ts";
import { sanitise } from "../terminal/text.ts";
import { argument, type CommandSet, command, flag, optionalArgument } from "./command.ts";
import { table } from "./format/agent.ts";
import { WEB_INPUT } from "./web-input.ts";

const KIND = { ...argument("KIND", ANY_INTEGRATED), completions: INTEGRATED };
const SIGNS = { ok: "✓", warning: "!", problem: "×" };

const integrations = (): Promise<typeof import("../setup/integrations.ts")> => import("../setup/integrations.ts");

export const SETUP: CommandSet = {
  commands: [
    command({
      name: "integration install",
      summary: "Add Radar's hooks and tools to an agent's own settings, for agents started by hand",
      example: "claude",
      access: "act",
      input: { kind: KIND, noTools: flag("only the hooks, without the tools that direct other agents") },
      async run({ kind, noTools }) {
        const { changed, caveat, ...integration } = (await integrations()).install(kind, !noTools);
        const { path, tools } = integration;
        const where = tools.installed && tools.path !== path ? `${path} and ${tools.path}` : path;
        const text = changed
          ? `Installed in ${where}. It takes effect when ${integration.kind} next starts. ${caveat ?? ""}`
          : `Already installed in ${where}.`;
        return { json: { integration: { ...integration, changed } }, text: sanitise(text.trim()) };
      },
    }),
    command({
      name: "integration uninstall",
      summary: "Remove Radar's hooks and tools from an agent's settings",
      example: "claude",
      access: "act",
      input: { kind: KIND },
      async run({ kind }) {
        const { edited, ...integration } = (await integrations()).uninstall(kind);
        const { changed, path } = integration;
        const text = changed ? `Removed from ${edited.join(" and ")}.` : `It was not installed in ${path}.`;
        return { json: { integration }, text: sanitise(text) };
      },
    }),
    command({
      name: "integration status",
      summary: "Show which agents have Radar's hooks in their settings",
      access: "read",
      input: { kind: { ...optionalArgument("KIND", KIND.summary), completions: INTEGRATED } },
      async run({ kind }) {
        const { statusOf } = await integrations();
        const all = (kind === undefined ? INTEGRATED : [kind]).map(statusOf);
        const text = table(
          all.map((one) => [
            one.kind,
            one.installed ? "installed" : "not installed",
            one.path,
            one.tools.installed ? "with tools" : "",
          ]),
        );
        return { json: kind === undefined ? { integrations: all } : { integration: all[0] }, text };
      },
    }),
    command({
      name: "doctor",
      summary: "Check Node, tmux, the sockets, the settings and each installed agent",
      access: "read",
      input: {},
      async run(_input, { sets }) {
        const { examine } = await import("../setup/doctor.ts");
        const checks = await examine(async (live) =>
          (await Promise.all(sets.map((set) => set.checks?.(live) ?? []))).flat(),
        );
        const failed = checks.some(({ status }) => status === "problem");
        const lines = checks.flatMap(({ status, name, detail, fix }) => [
          `${SIGNS[status]} ${name}: ${detail}`,
          ...(fix ? [`    ${fix}`] : []),
        ]);
        return { json: { ok: !failed, checks }, text: lines.map(sanitise).join("\n"), failed };
      },
    }),
    command({
      name: "demo",
      summary: "Open the dashboard on a throwaway fleet of scripted agents",
      access: "act",
      terminal: "needed",
      input: { web: flag("serve the web client for it instead, until Ctrl-c"), ...WEB_INPUT },
      async run(input, context) {
        const serve =
          webFlags(input) && context.sets.flatMap(({ commands }) => commands).find(({ name }) => name === "web");
        if (!serve) context.needTerminal();
        // With no tunnel to meet, it keeps off the port of the user's own.
        const port = input.port ?? (input.url ? undefined : 0);
        await (await import("../setup/demo/demo.ts")).withDemoFleet(async () => {
          await (serve
            ? serve.run({ ...input, port }, context)
            : context.openDashboard({ banner: "demo: scripted agents and costs" }));
        });
        return null;
      },
    }),
  ],
  groups: { integration: "Hooks for agents started by hand" },
};
