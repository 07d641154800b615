import type { Traits } from "../traits.ts";
import { familyTraits } from "./opencode.ts";

export default {
  ...familyTraits("kilo"),
  // It is slow to redraw at the new size, and Radar answers no half-drawn dialog.
  secondChoice: { key: "Right", rows: 16, shown: /^\s*echo third\n.*Allow always/s },
} satisfies Partial<Traits>;
