import { beforeEach } from "vitest";
import { reasonToSkip } from "./traits.ts";

beforeEach(({ task, skip }) => {
  const reason = reasonToSkip(`${task.suite?.name ?? ""} ${task.name}`);
  if (reason) skip(reason);
});
