// Pi's extension passes on the quota headers of its last response, from whichever provider that was.
import { windowFrom } from "../../model/quota.ts";
import { textAt } from "../json.ts";
import type { QuotaReader } from "../quota.ts";

const ANTHROPIC_MINUTES = { "5h": 300, "7d": 10_080 };

export const reader: QuotaReader = {
  inStatus(response, at) {
    const scope = textAt(response, "provider");
    const header = (name: string): number => {
      const text = textAt(response, "headers", name) ?? "";
      return /^\d+(\.\d+)?$/.test(text) ? Number(text) : Number.NaN;
    };
    const anthropic = Object.entries(ANTHROPIC_MINUTES).map(([name, minutes]) => ({
      minutes,
      percent: header(`anthropic-ratelimit-unified-${name}-utilization`) * 100,
      resetsAtSeconds: header(`anthropic-ratelimit-unified-${name}-reset`),
    }));
    const openai = ["primary", "secondary"].map((name) => ({
      minutes: header(`x-codex-${name}-window-minutes`),
      percent: header(`x-codex-${name}-used-percent`),
      resetsAtSeconds: header(`x-codex-${name}-reset-at`),
    }));
    return { at, windows: [...anthropic, ...openai].flatMap((given) => windowFrom({ ...given, scope }, at)) };
  },
};
