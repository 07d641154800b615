import { TerminalSession } from "../terminal/session.ts";

export interface DashboardOptions {
  popup?: boolean;
  banner?: string;
  problems?: string[];
}

/** Resolves once the user has quit and the terminal is restored. */
export function runDashboard(_options: DashboardOptions): Promise<void> {
  return new Promise((resolve) => {
    const quit = (): void => {
      terminal.close();
      resolve();
    };
    const terminal = new TerminalSession({ onInput: quit, onResize: () => {}, onEnd: quit });
  });
}
