// Gives the tools to an agent, for one launch.
import { KINDS, kindNamed } from "../../agents/kinds.ts";
import { RadarError } from "../../model/errors.ts";
import { hasInstalledTools } from "../../setup/tool-settings.ts";
import type { Orchestra } from "./orchestra.ts";

export function wireTools({ jobs, family }: Orchestra): void {
  const { launcher, paths } = jobs;

  launcher.preparers.push(({ orchestrator }, { kind: name, env }) => {
    if (!orchestrator) return null;
    const kind = kindNamed(name);
    if (!kind.tools) {
      const kinds = KINDS.filter(({ tools }) => tools).map((one) => one.name);
      throw new RadarError(
        "unsupported",
        `Radar can give its tools to ${kinds.join(", ")}, and not to ${name}. Add "radar mcp" to its own settings, or let it run "radar tool".`,
      );
    }
    if (!kind.tools.wire && !hasInstalledTools(kind, env, paths.assets))
      throw new RadarError(
        "unsupported",
        `${name} takes tools only from its own settings. The user can put them there with "radar integration install ${name}".`,
      );
    return { onRecorded: ({ id }) => family.empower(id, { orchestrator: true }) };
  });

  launcher.wirers.push((record, { args, env }) => {
    // Whoever writes `write` into mcp_allow means the harness to have tools.
    const wanted = family.powersOf(record.id).orchestrator || jobs.viewOf(record).harness?.mcp_allow.includes("write");
    return (wanted && kindNamed(record.recipe.kind).tools?.wire?.({ args, env, assets: paths.assets })) || null;
  });
}
