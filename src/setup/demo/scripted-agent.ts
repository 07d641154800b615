#!/usr/bin/env node
// A stand-in for a coding agent, for the demo, the tests and the benchmark. Run it through a link named `claude`.
//   SCRIPTED_WITNESSES  hooks,status (the default), either one, or none; with status, `messages` also files what is said
//   SCRIPTED_DIR        where it logs what it receives (PID.jsonl) and takes orders (PID.sock)
//   SCRIPTED_QUIRKS     trust, deaf=MS, slow-enter=MS, ignore-term, dialog-on-paste, dialog-on-submit,
//                       drop-first-paste, stray-key, insert-mode, no-interrupt
//   SCRIPTED_WORK       a shell script that does each turn's work, given the prompt, if its folder has that file
//   SCRIPTED_DEMO       the demo's folder: it plays stories, and edits files there
import { spawn } from "node:child_process";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { copyTranscript, flagValue, record, removeStatus } from "./scripted-reports.ts";
import { ScriptedSession } from "./scripted-session.ts";
import { Storyteller } from "./scripted-story.ts";

const { env, argv, stdin, stdout } = process;
if (argv.includes("--fork-session"))
  process.exit(copyTranscript(flagValue("--resume") ?? "", flagValue("--session-id") ?? "") ? 0 : 1);
const quirksIn = (list = ""): URLSearchParams => new URLSearchParams(list.replaceAll(",", "&"));
let quirks = quirksIn(env.SCRIPTED_QUIRKS);
const session = new ScriptedSession();
const { scene } = session;
const storyteller = env.SCRIPTED_DEMO && new Storyteller(session, env.SCRIPTED_DEMO);
if (storyteller) session.onPrompt = (prompt) => storyteller.play(prompt);

const [PASTE_START, PASTE_END] = ["\x1b[200~", "\x1b[201~"];
const deafUntil = performance.now() + Number(quirks.get("deaf"));
let pastedAt = 0;
let unread = "";
let inserting = quirks.has("insert-mode");

function quit(status: number): never {
  removeStatus();
  record("exit", { status });
  process.exit(status);
}

function onKey(key: string): void {
  // Ctrl+X, Enter sends a prompt as Enter does, and no dialog takes it.
  const submits = key === "\r" || key === "\x18\r";
  if (submits && scene.draft !== "" && quirks.has("dialog-on-submit")) session.permission("touch approved", 0, 0);
  const { dialog } = scene;
  if (dialog) {
    const step = key === "\x1b[B" ? 1 : key === "\x1b[A" ? -1 : 0;
    dialog.selected = Math.min(Math.max(dialog.selected + step, 0), dialog.choices.length - 1);
    if (key === "\r" || key === "\x1b") session.onAnswer?.(key === "\r" ? dialog.selected : null);
    else if (dialog.choices[Number(key) - 1]) session.onAnswer?.(Number(key) - 1);
  } else if (submits) {
    if (scene.draft === "" || performance.now() < pastedAt + Number(quirks.get("slow-enter"))) return;
    const prompt = scene.draft + (quirks.has("stray-key") ? "e" : "");
    scene.draft = "";
    if (prompt.trim() !== "/exit") return void session.submit(prompt);
    session.hook("SessionEnd", { reason: "prompt_input_exit" });
    quit(0);
  } else if (key === "\x1b" && inserting) inserting = false;
  else if (key === "\x1b") quirks.has("no-interrupt") || session.interrupt();
  else if (key === "\x15" || key === "\x03") scene.draft = "";
  else if (key === "\x7f") scene.draft = scene.draft.slice(0, -1);
  else if (key >= " " || key === "\n") scene.draft += key;
}

function onPaste(text: string): void {
  const dropped = pastedAt === 0 && quirks.has("drop-first-paste");
  pastedAt = performance.now();
  if (dropped) return;
  const { dialog } = scene;
  // The last choice of a question is a field for words.
  if (dialog?.choices[dialog.selected]?.startsWith("Type")) dialog.choices[dialog.selected] = text;
  else if (!dialog) scene.draft += text;
  if (quirks.has("dialog-on-paste")) session.permission("touch approved", 0, 0);
}

function onInput(chunk: string): void {
  record("input", { text: chunk });
  if (performance.now() < deafUntil) return;
  unread += chunk;
  while (unread !== "") {
    if (unread.startsWith(PASTE_START)) {
      const end = unread.indexOf(PASTE_END);
      if (end === -1) return;
      onPaste(unread.slice(PASTE_START.length, end));
      unread = unread.slice(end + PASTE_END.length);
      continue;
    }
    if (/^\x1b\[[\d;]*$/.test(unread)) return;
    const [key = ""] = /^(?:\x1b\[[\d;]*[~A-Za-z]|\x18\r|.)/su.exec(unread) ?? [];
    unread = unread.slice(key.length);
    onKey(key);
  }
  session.draw();
}

interface Order {
  prompt?: string;
  finish?: object;
  permission?: { command: string; toolMs: number };
  /** The same, without the hook that announces the call. */
  askLeave?: { command: string; toolMs: number };
  hook?: [event: string, facts?: object];
  /** Rows to show in place of its own, or null to go back to those. */
  screen?: string[] | null;
  /** A command to run as its child. */
  run?: string;
  exit?: number;
  mode?: string;
  /** In place of SCRIPTED_QUIRKS, from now on. */
  quirks?: string;
}

function runOrder(order: Order): void {
  if (order.quirks !== undefined) quirks = quirksIn(order.quirks);
  if (order.screen !== undefined) {
    session.override = order.screen;
    session.draw();
  }
  if (order.mode) {
    scene.mode = order.mode;
    session.draw();
  }
  if (order.prompt) session.submit(order.prompt);
  if (order.permission) session.permission(order.permission.command, 0, order.permission.toolMs);
  if (order.askLeave) session.askLeave(order.askLeave.command, order.askLeave.toolMs);
  if (order.finish) session.finish("PONG", order.finish);
  if (order.hook) session.hook(...order.hook);
  if (order.run) spawn("/bin/sh", ["-c", order.run], { stdio: "ignore" });
  if (order.exit !== undefined) quit(order.exit);
}

function interact(): void {
  stdin
    .setRawMode(true)
    .setEncoding("utf8")
    .on("data", onInput)
    .on("error", () => quit(129));
  // A pane that shrinks pushes its top rows into the history, once more at each resize.
  if (storyteller) stdout.on("resize", () => stdout.write("\x1b[3J"));
  stdout.on("resize", () => session.draw()).on("error", () => quit(129));
  stdout.write("\x1b[?2004h\x1b[2J");
  process.on("SIGHUP", () => quit(129)).on("SIGTERM", () => (quirks.has("ignore-term") ? record("term") : quit(143)));
  if (env.SCRIPTED_DIR) {
    createServer((socket) => {
      createInterface({ input: socket }).on("line", (line) => {
        runOrder(JSON.parse(line) as Order);
        socket.end();
      });
    }).listen(join(env.SCRIPTED_DIR, `${process.pid}.sock`));
  }
  const begin = (): void => session.begin(argv.includes("--resume") ? "resume" : "startup");
  if (quirks.has("trust")) {
    session.ask(["Trust this folder?", "", process.cwd(), ""], ["No, exit", "Yes, I trust this folder"], (index) =>
      index === 1 ? begin() : quit(1),
    );
  } else begin();
}

record("start", {
  args: argv.slice(2),
  cwd: process.cwd(),
  env,
  columns: stdout.columns,
  rows: stdout.rows,
  session: session.id,
});
if (argv.includes("--version")) console.log("0.0.0 (scripted)");
else if (argv.includes("-p")) {
  // A headless run fires the same hooks, for a conversation of its own.
  for (const event of ["SessionStart", "UserPromptSubmit", "Stop"]) session.hook(event, { prompt: argv.at(-1) });
  record("exit", { status: 0 });
} else interact();
