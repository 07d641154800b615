// As much of Pi's extension API as the fleet extension uses.

export interface Theme {
  fg(colour: string, text: string): string;
}

interface Component {
  render(width: number): string[];
  invalidate(): void;
}

export interface Context {
  hasUI: boolean;
  mode?: string;
  model?: { id: string; provider?: string };
  sessionManager: { getSessionId(): string };
  ui: { setWidget(key: string, make: ((tui: unknown, theme: Theme) => Component) | undefined): void };
  isIdle(): boolean;
}

export interface ToolResult {
  content: { type: "text"; text: string }[];
  details: object;
}

export interface Pi {
  on(event: string, handler: (event: unknown, context: Context) => unknown): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: object;
    execute(
      id: string,
      args: unknown,
      signal?: AbortSignal,
      onUpdate?: (sofar: ToolResult) => void,
    ): Promise<ToolResult>;
  }): void;
  sendMessage(message: object, options: object): void;
}
