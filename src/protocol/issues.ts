import type { core } from "zod/mini";

export function complaint(issue: core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return `must be ${/^[aeiou]/.test(issue.expected) ? "an" : "a"} ${issue.expected}`;
    case "unrecognized_keys":
      return `has the unknown key ${issue.keys.join(", ").slice(0, 200)}`;
    case "too_big":
      return `is over its limit of ${issue.maximum}`;
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}` : "must not be empty";
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    default:
      return issue.message;
  }
}

/** The first thing wrong with a value, as `path must be…`. */
export function describeIssue({ issues: [issue] }: Pick<core.$ZodError, "issues">): string {
  return issue ? `${issue.path.join(".")} ${complaint(issue)}.` : " is not valid.";
}
