/** `raw`: a program has taken the terminal over. `line`: the line discipline is still in use. */
export type TerminalMode = "raw" | "line";
