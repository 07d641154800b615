// Agents' settings are read seldom, and by synchronous callers, so each parser is required on its first use.

export const parseJsonc = (text: string): unknown =>
  (require("jsonc-parser") as typeof import("jsonc-parser")).parse(text);

export const parseYaml = (text: string): unknown => (require("js-yaml") as typeof import("js-yaml")).load(text);
