// Runs inside an agent, and takes what the daemon leaves for it.
import { mkdirSync, readdirSync, readFileSync, rmSync, unlinkSync, watch } from "node:fs";
import { extname, join } from "node:path";
import { STATE_DIR } from "./extension-reporter.ts";

const INBOX = join(STATE_DIR, "inbox", String(process.pid));

/** Calls `take` with the type and the text of each file that arrives. Returns what closes the inbox. */
export function openInbox(take: (type: string, text: string) => void): () => void {
  const remove = (): void => rmSync(INBOX, { recursive: true, force: true });
  const takeAll = (): void => {
    try {
      for (const name of readdirSync(INBOX).filter((entry) => !entry.endsWith(".draft"))) {
        const text = readFileSync(join(INBOX, name), "utf8");
        // Whoever removes the file owns it: this, or the daemon taking it back.
        unlinkSync(join(INBOX, name));
        take(extname(name).slice(1), text);
      }
    } catch {
      // The daemon sees that no turn began, and says so in the receipt.
    }
  };
  remove();
  mkdirSync(INBOX, { recursive: true, mode: 0o700 });
  const watcher = watch(INBOX, { persistent: false }, takeAll).on("error", () => {});
  return () => {
    watcher.close();
    remove();
  };
}
