export const RESTART_POLICIES = ["no", "on-failure", "always", "unless-stopped"] as const;
export type RestartPolicy = (typeof RESTART_POLICIES)[number];

/** The classes of MCP tools that a harness may be allowed. */
export const MCP_CLASSES = ["read", "write"] as const;
export type McpClass = (typeof MCP_CLASSES)[number];

export type Trigger = "enabled" | "request" | "restart" | "schedule";

/** `skipped`: the run before was still going. `missed`: the machine slept, or no daemon ran. */
export type ExecutionOutcome = "success" | "failed" | "cancelled" | "interrupted" | "skipped" | "missed";

/** What a key of harness.toml can hold. */
export type Value = string | number | boolean | string[];
export type Values = Record<string, Value>;
