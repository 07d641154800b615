// Agents that Radar knows by process and by screen alone.
import { EMPTY_SPEC } from "../../model/screen/rules.ts";
import type { Brand, Kind, OneShot } from "../kind.ts";
import { OTHER_SCREENS } from "./screens.ts";

/** `names`: the kind, then its other process names. */
function kind(names: string, brand?: Brand, oneShot?: OneShot): Kind {
  const programs = names.split(" ");
  const name = programs[0] ?? names;
  return { name, programs, brand, oneShot, screen: OTHER_SCREENS[name] ?? EMPTY_SPEC };
}

export const OTHER_KINDS = [
  kind("agy antigravity antigravity-cli", { logo: 0xe1b2 }),
  kind("aider"),
  kind("amp amp-local", { logo: 0xe1b4 }),
  kind("cursor cursor-agent", { logo: 0xe1ab }),
  kind("devin devin-cli", { logo: 0xe1b5 }),
  kind("droid"),
  kind("grok grok-build", { logo: 0xe1b1 }),
  kind("hermes hermes-agent", { logo: 0xe1aa }),
  kind("kiro kiro-cli", { logo: 0xe1b3, colour: "#9046ff" }),
  kind("maki", { logo: 0xe1a8 }),
  kind("mastracode mastra-code", { logo: 0xe1a5 }),
  kind("qodercli qoder qodercn qoderclicn", { logo: 0xe1b6 }),
];

/** Vendors that Radar cannot recognise, and draws when Herdr or a publisher names one. */
export const OTHER_BRANDS: Record<string, Brand> = {
  deepseek: { mark: "D", logo: 0xe1ad, colour: "#4d6bfe" },
  gpt: { mark: "G", logo: 0xe1af },
  kimchi: { colour: "#ff521d" },
  muse: { colour: "#0082fb" },
};
