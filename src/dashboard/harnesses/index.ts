import type { Part } from "../state.ts";

export const HARNESSES: Part = {};
