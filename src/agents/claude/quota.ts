// Claude tells its quota only to a status line.
import { windowFrom } from "../../model/quota.ts";
import { field, numberAt } from "../json.ts";
import type { QuotaReader } from "../quota.ts";

const WINDOW_MINUTES = { five_hour: 300, seven_day: 10_080 };

const apiMs = (status: unknown): number => numberAt(field(status, "cost"), "total_api_duration_ms");

export const reader: QuotaReader = {
  inStatus(status, at, before) {
    const windows = Object.entries(WINDOW_MINUTES).flatMap(([name, minutes]) => {
      const window = field(status, "rate_limits", name);
      const [percent, resetsAtSeconds] = [field(window, "used_percentage"), field(window, "resets_at")];
      return windowFrom({ minutes, percent, resetsAtSeconds }, at);
    });
    // Only a request brings new figures. After /clear, or a change of model, it repeats those of hours ago.
    return { at, windows, maybeOld: before === undefined || apiMs(status) <= apiMs(before) };
  },
};
