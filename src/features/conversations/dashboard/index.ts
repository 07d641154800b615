import type { DashboardFeature } from "../../../dashboard/state.ts";
import { WORK } from "./work.ts";

export const CONVERSATIONS: readonly DashboardFeature[] = [WORK];
