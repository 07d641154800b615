import type { DashboardFeature } from "../../../dashboard/state.ts";
import { CONTINUING } from "./continue.ts";
import { HISTORY } from "./history.ts";
import { READING } from "./reading.ts";
import { WORK } from "./work.ts";

export const CONVERSATIONS: readonly DashboardFeature[] = [WORK, READING, HISTORY, CONTINUING];
