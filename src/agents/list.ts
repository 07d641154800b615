// One line for each kind that has a folder. Every list of kinds is derived from this one.
export { claude } from "./claude/index.ts";
export { cline } from "./cline/index.ts";
export { cn } from "./cn/index.ts";
export { codex } from "./codex/index.ts";
export { copilot } from "./copilot/index.ts";
export { crush } from "./crush/index.ts";
export { gemini } from "./gemini/index.ts";
export { kilo } from "./kilo/index.ts";
export { kimi } from "./kimi/index.ts";
export { omp } from "./omp/index.ts";
export { opencode } from "./opencode/index.ts";
export { pi } from "./pi/index.ts";
export { qwen } from "./qwen/index.ts";
