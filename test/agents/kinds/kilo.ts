import type { Traits } from "../traits.ts";
import { familyTraits } from "./opencode.ts";

export default familyTraits("kilo") satisfies Partial<Traits>;
