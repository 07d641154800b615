// Replacing a file that is the user's own: through any link, with its mode, and never if it is read-only.
import { accessSync, constants, existsSync, lstatSync, mkdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { codeOf, RadarError } from "../model/errors.ts";
import { writeAtomically } from "./files.ts";

/** Through every link, even to a file that is not there yet. */
function realFile(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolve(realpathSync(dirname(path)), readlinkSync(path)) : path;
}

/** `lastCheck` runs when only the rename is left, and may throw. */
export function replaceUserFile(path: string, content: string, lastCheck?: () => void): void {
  let real = path;
  const unwritable = (why: string): RadarError =>
    new RadarError(
      "unwritable_file",
      `${path}${real === path ? "" : `, a link to ${real},`} ${why}, so nothing was written. If another tool manages it, such as Home Manager, make the change there.`,
    );
  try {
    real = realFile(path);
    const mode = (statSync(real, { throwIfNoEntry: false })?.mode ?? 0o600) & 0o777;
    // A rename would replace a read-only file, and root may write to any.
    if (!(mode & constants.S_IWUSR)) throw unwritable("is read-only");
    if (existsSync(real)) accessSync(real, constants.W_OK);
    mkdirSync(dirname(real), { recursive: true });
    writeAtomically(real, content, mode, { flush: true, lastCheck });
  } catch (error) {
    throw error instanceof RadarError ? error : unwritable(`cannot be replaced (${codeOf(error)})`);
  }
}
