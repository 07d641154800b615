// What Radar keeps in its own server, beside the user's workspaces.
import { randomBytes } from "node:crypto";

/** The session that the control client sits in. It keeps an empty server alive. */
export const HOLDER = "_radar";
export const HOLD_FOREVER = ["sleep", "2147483647"];
export const VIEWER_PREFIX = "_radar_view_";
/** A viewer's window that is no tab: one that shows a pane of another server, or only keeps the viewer alive. */
export const RELAY = "_radar_relay";
export const NEW_TAB_SIZE = ["-x", "120", "-y", "40"];

export const uniqueName = (prefix: string): string => `${prefix}${randomBytes(6).toString("hex")}`;
