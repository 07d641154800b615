// What `radar doctor` says of one installed agent: its version, and its settings that bear on Radar.
import type { Kind } from "../agents/kind.ts";
import { type SettingInForce, settingsInForce } from "../agents/settings.ts";
import { askVersion, tooOld } from "../agents/version.ts";
import { type Finding, ok, problem, warning } from "./findings.ts";
import { statusOf } from "./integrations.ts";

const MAX_VALUE = 40;

export async function programFinding(kind: Kind, program: string): Promise<Finding> {
  const { name, integration } = kind;
  if (!integration) return ok(`${program}; read by its screen alone`);
  const version = await askVersion(program, process.env);
  const old = tooOld(kind, version);
  if (old) return problem(old, `Update ${program}.`);
  const { installed, adds } = statusOf(name);
  const offer = installed ? null : `For those started by hand, "radar integration install ${name}" adds ${adds}.`;
  if (version === null)
    return warning(`${program} fails on --version`, `Run it yourself to see why. ${offer ?? ""}`.trim());
  return ok(`${version || "version unknown"} at ${program}${installed ? ", with Radar's hooks installed" : ""}`, offer);
}

function describe({ key, value, source, effect, fix }: SettingInForce): Finding {
  // A table or a long value may hold a command line, or a secret.
  const isPlain = typeof value !== "object" && String(value).length <= MAX_VALUE;
  const detail = `${isPlain ? `${key} = ${JSON.stringify(value)}` : key} in ${source}: ${effect}`;
  return fix ? warning(detail, fix) : ok(detail);
}

/** By this process's variables, and for a project in this directory. */
export function settingFindings({ settings, input }: Kind): Finding[] {
  const [env, cwd] = [process.env, process.cwd()];
  const keymap = input?.keymap({ pid: 0, cwd, env, args: [] });
  const unbound = (what: string): Finding =>
    warning(
      `${keymap?.file} leaves no key that Radar can press to ${what}, so it refuses to`,
      "Bind that action to Enter, Esc, or a key with Ctrl or Alt.",
    );
  return [
    ...(settings ? settingsInForce(settings, env, cwd).map(describe) : []),
    ...(keymap?.submit.every(({ onlyAtWork }) => onlyAtWork) ? [unbound("send a prompt")] : []),
    ...(keymap?.interrupt.length === 0 ? [unbound("interrupt a turn")] : []),
  ];
}
