// The scripted agent's conversation. A tag in the prompt picks the turn: see `play`.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import {
  fireHook,
  flagValue,
  notePrompt,
  record,
  writeMessage,
  writeStatus,
  writeTranscript,
} from "./scripted-reports.ts";
import { frame, type Scene, sceneRows } from "./scripted-screen.ts";

const SPINNER = "✶✻✽✢";
const FRAME_MS = 100;

const bashCall = (command: string): object => ({ tool_name: "Bash", tool_input: { command } });

export class ScriptedSession {
  id = flagValue("--resume") ?? randomUUID();
  readonly scene: Scene = { transcript: [], spinner: null, draft: "", dialog: null };
  /** Rows to show in place of the scene. */
  override: string[] | null = null;
  /** Called with the chosen index, or null on Esc. */
  onAnswer: ((index: number | null) => void) | null = null;
  /** Plays the turns whose prompts have no tag. */
  onPrompt: ((prompt: string) => void) | null = null;
  private timers: NodeJS.Timeout[] = [];
  private readonly waiting: string[] = [];

  get busy(): boolean {
    return this.scene.spinner !== null || this.scene.dialog !== null;
  }

  draw(): void {
    process.stdout.write(frame(this.override ?? sceneRows(this.scene, process.stdout.columns, process.stdout.rows)));
  }

  hook(event: string, facts: object = {}): string | undefined {
    return fireHook({ hook_event_name: event, session_id: this.id, cwd: process.cwd(), model: "scripted", ...facts });
  }

  begin(source: string): void {
    this.hook("SessionStart", { source });
    this.rest([]);
  }

  submit(prompt: string): void {
    if (prompt.trim() === "/clear") {
      this.id = randomUUID();
      this.scene.transcript = [];
      this.begin("clear");
      return;
    }
    record("prompt", { prompt, session: this.id });
    const objection = this.hook("UserPromptSubmit", { prompt });
    if (objection !== undefined) {
      const content = `UserPromptSubmit operation blocked by hook:\n${objection}\n\nOriginal prompt: ${prompt}`;
      writeTranscript(this.id, { type: "system", content, preventContinuation: true });
      this.scene.draft = prompt;
      if (!this.busy) this.rest(["∷ UserPromptSubmit operation blocked by hook"]);
      return;
    }
    writeTranscript(this.id, { type: "queue-operation", operation: "enqueue", content: prompt });
    if (this.busy) this.waiting.push(prompt);
    else this.play(prompt);
  }

  interrupt(): void {
    if (this.busy) this.rest(["∷ Interrupted · What should Claude do instead?"]);
  }

  finish(answer = "PONG", facts: object = {}): void {
    writeMessage(this.id, "assistant", answer);
    this.hook("Stop", { last_assistant_message: answer, background_tasks: [], ...facts });
    this.rest([`● ${answer}`, "", "✻ Worked for 1s · done"]);
  }

  ask(heading: string[], choices: string[], then: (index: number | null) => void): void {
    this.stopTimers();
    Object.assign(this.scene, { spinner: null, dialog: { heading, choices, selected: 0 } });
    record("dialog");
    this.onAnswer = (index) => {
      record("answer", { choice: index === null ? null : choices[index] });
      this.onAnswer = null;
      then(index);
    };
    this.draw();
  }

  /** Works, then asks leave to run a command. */
  permission(command: string, afterMs: number, toolMs: number, answer?: string): void {
    const request = (): void => {
      this.hook("PreToolUse", bashCall(command));
      this.askLeave(command, toolMs, answer);
    };
    // With no frame in between, so that `dialog-on-paste` is a dialog before Enter however slow the machine.
    if (afterMs === 0) request();
    else this.after(afterMs, request);
  }

  askLeave(command: string, toolMs: number, answer?: string): void {
    this.ask(
      ["Bash command", "╌╌╌╌╌╌╌╌╌╌╌╌", command, "╌╌╌╌╌╌╌╌╌╌╌╌", "Do you want to proceed?"],
      ["Yes", "Yes, and always allow it", "No"],
      (index) => {
        if (index === null || index === 2) return this.interrupt();
        this.work();
        this.after(toolMs, () => this.finish(answer));
      },
    );
    writeStatus(this.id, "waiting", "permission prompt");
    this.hook("PermissionRequest", bashCall(command));
  }

  question(): void {
    const [question, choices] = ["Which database should we use?", ["SQLite", "Postgres", "Type something else"]];
    this.ask([" Ask · Database", "", ` ${question}`], choices, (index) =>
      index === null ? this.interrupt() : this.finish(`Using ${choices[index]}`),
    );
    writeStatus(this.id, "waiting", "input needed");
    this.hook("PermissionRequest", { tool_name: "AskUserQuestion", tool_input: { questions: [{ question }] } });
  }

  private fail(message: string): void {
    this.hook("StopFailure", { error: "unknown", last_assistant_message: message });
    this.rest([`∷ ${message}`]);
  }

  private play(prompt: string): void {
    notePrompt();
    writeMessage(this.id, "user", prompt);
    this.scene.transcript.push(`❯ ${prompt.split("\n", 1)[0]}`, "");
    this.work();
    const script = process.env.SCRIPTED_WORK;
    if (script && existsSync(script)) spawnSync("/bin/sh", [script, prompt], { stdio: "ignore" });
    const [, tag, detail = ""] = /\[(work|hang|shell|ask|error|limit)(?: ([^\]]*))?\]/.exec(prompt) ?? [];
    if (tag === "work") this.after(Number(detail), () => this.finish());
    else if (tag === "shell") this.permission(detail || "touch approved", 50, 300);
    else if (tag === "ask") this.after(50, () => this.question());
    else if (tag === "error") this.after(Number(detail), () => this.fail("API Error: 400 scripted failure"));
    else if (tag === "limit")
      this.after(50, () => this.fail(`You've hit your limit · resets ${detail || "3pm (UTC)"}`));
    else if (!tag && this.onPrompt) this.onPrompt(prompt);
    else if (tag !== "hang") this.after(0, () => this.finish());
  }

  private work(): void {
    record("work");
    writeStatus(this.id, "busy");
    let ticks = 0;
    const spin = (): void => {
      this.scene.spinner = `${SPINNER[ticks % SPINNER.length]} Working… (${Math.floor((ticks++ * FRAME_MS) / 1000)}s)`;
      this.draw();
    };
    this.scene.dialog = null;
    this.timers.push(setInterval(spin, FRAME_MS));
    spin();
  }

  private rest(lines: string[]): void {
    this.stopTimers();
    const transcript = [...this.scene.transcript, ...lines, ...(lines.length > 0 ? [""] : [])].slice(-200);
    Object.assign(this.scene, { spinner: null, dialog: null, transcript });
    const next = this.waiting.shift();
    if (next !== undefined) return void this.play(next);
    this.draw();
    writeStatus(this.id, "idle");
    record("rest");
  }

  after(ms: number, then: () => void): void {
    this.timers.push(setTimeout(then, ms));
  }

  private stopTimers(): void {
    for (const timer of this.timers.splice(0)) clearTimeout(timer);
  }
}
