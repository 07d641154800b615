// The scripted agent plays a story of the demo: it edits real files, and files a conversation with a plan and token counts.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { writeTranscript } from "./scripted-reports.ts";
import type { ScriptedSession } from "./scripted-session.ts";
import { type Chapter, type Story, storyFor } from "./stories.ts";

const git = (...args: string[]): string => spawnSync("git", args, { encoding: "utf8" }).stdout?.trim() ?? "";

/** A user can launch it anywhere, also in a worktree of a real repository. */
const isWithin = (root: string): boolean =>
  [".", git("rev-parse", "--git-common-dir") || "."].every((path) => realpathSync(path).startsWith(`${root}/`));

function applyEdit({ path, edit }: Chapter): void {
  if (!edit) return;
  const before = existsSync(path) ? readFileSync(path, "utf8") : "";
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    before.replace(edit[0], () => edit[1]),
  );
}

/** Keeps both sides, which is right for the demo's changelog. */
function resolveConflicts(): void {
  git("add", "--all");
  git("commit", "--quiet", "-m", "Save the work so far");
  git("merge", "--no-edit", "main");
  for (const path of git("diff", "--name-only", "--diff-filter=U").split("\n").filter(Boolean))
    writeFileSync(path, readFileSync(path, "utf8").replace(/^(?:<{7} .*|={7}|>{7} .*)\n/gm, ""));
  git("commit", "--quiet", "--all", "--no-edit");
}

export class Storyteller {
  private requests = 0;

  /** It writes only beneath `root`. */
  constructor(
    private readonly session: ScriptedSession,
    private readonly root: string,
  ) {}

  play(prompt: string): void {
    const { session } = this;
    if (!isWithin(this.root))
      session.after(500, () => session.finish("I am scripted, and change nothing outside the demo's own projects."));
    else if (prompt.startsWith("Your work cannot be merged"))
      session.after(1500, () => {
        resolveConflicts();
        this.call("Bash", { command: "git merge main" });
        session.finish("Merged main, and kept the lines of both sides.");
      });
    else {
      const story = storyFor(prompt);
      if (this.requests === 0) writeTranscript(session.id, { type: "ai-title", aiTitle: story.title });
      this.tell(story, 0);
    }
  }

  private tell(story: Story, at: number): void {
    const { session } = this;
    const { chapters, asks, answer } = story;
    const todos = chapters.map(({ plan: content }, index) => ({
      content,
      status: index < at ? "completed" : index === at ? "in_progress" : "pending",
    }));
    this.call("TodoWrite", { todos });
    const chapter = chapters[at];
    if (chapter) {
      const tool = { tool_name: chapter.edit ? "Edit" : "Read", tool_input: { file_path: chapter.path } };
      session.hook("PreToolUse", tool);
      applyEdit(chapter);
      this.call(tool.tool_name, tool.tool_input);
      session.scene.transcript.push(`● ${chapter.plan}`, `  ${tool.tool_name}(${chapter.path})`, "");
      session.after(story.chapterMs, () => this.tell(story, at + 1));
    } else if (asks === "question") session.question();
    else if (asks) session.permission(asks.command, 0, 800, answer);
    else session.finish(answer);
  }

  private call(name: string, input: object): void {
    const [id, cwd] = [randomUUID(), process.cwd()];
    const usage = { input_tokens: 2400, cache_read_input_tokens: 14_000 + 3500 * this.requests++, output_tokens: 1800 };
    const content = [{ type: "tool_use", id, name, input }];
    writeTranscript(this.session.id, { type: "assistant", cwd, message: { id, model: "scripted", content, usage } });
    const result = [{ type: "tool_result", tool_use_id: id, content: "Done" }];
    writeTranscript(this.session.id, { type: "user", cwd, message: { role: "user", content: result } });
  }
}
