import type { Sections } from "../../protocol/views.ts";
import type { Backlog } from "./protocol.ts";

/** This machine's, and then the others'. */
export const backlogsIn = ({ backlogs = [], remote_backlogs = [] }: Partial<Sections>): Backlog[] => [
  ...backlogs,
  ...remote_backlogs,
];
