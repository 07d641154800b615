import {
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { codeOf, messageOf, RadarError } from "../model/errors.ts";
import { attempt } from "../model/values.ts";
import { currentUid, type Paths } from "./paths.ts";
import { noteShortage } from "./shortage.ts";

/** An ordinary open waits for ever on a pipe that has no writer. */
export const WITHOUT_WAITING = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY;

const MAX_FILE_BYTES = 256 << 20;

/** Refuses a pipe or a device, which may never end. `/dev/null` is the usual way to name an empty file. */
function readRegularFile(path: string, maxBytes = MAX_FILE_BYTES): Buffer {
  const refuse = (why: string): RadarError => new RadarError("unreadable_file", `Cannot read ${path}: ${why}`);
  const file = openSync(path, WITHOUT_WAITING);
  try {
    const stat = fstatSync(file);
    if (stat.isCharacterDevice() && stat.rdev === statSync("/dev/null").rdev) return Buffer.alloc(0);
    if (!stat.isFile())
      throw refuse(
        `it is ${stat.isDirectory() ? "a directory" : "a pipe or a device"}, not a regular file. Replace it with one.`,
      );
    if (stat.size > maxBytes) throw refuse(`it is over ${maxBytes >> 20} MiB, the most that can be used.`);
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}

/** A file's text without any byte-order mark, or null if there is no such file. */
export function readText(path: string, maxBytes?: number): string | null {
  try {
    return new TextDecoder().decode(readRegularFile(path, maxBytes));
  } catch (error) {
    if (error instanceof RadarError) throw error;
    if (codeOf(error) === "ENOENT") return null;
    throw new RadarError("unreadable_file", `Cannot read ${path}: ${messageOf(error)}`);
  }
}

export function readRange(path: string, start: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const fd = openSync(path, WITHOUT_WAITING);
  try {
    return buffer.subarray(0, readSync(fd, buffer, 0, length, start));
  } finally {
    closeSync(fd);
  }
}

/** For files that another process may be writing or removing: anything but whole JSON reads as undefined. */
export function peekJson(path: string): unknown {
  try {
    return JSON.parse(readRegularFile(path).toString());
  } catch (error) {
    noteShortage(error);
    return undefined;
  }
}

/** The names in a folder that may not exist. */
export function listFolder(path: string): string[] {
  try {
    return readdirSync(path);
  } catch (error) {
    noteShortage(error);
    return [];
  }
}

export function isDirectory(path: string): boolean {
  return attempt(() => statSync(path).isDirectory()) ?? false;
}

export function writeAtomically(
  path: string,
  content: string,
  mode = 0o600,
  { flush, lastCheck }: { flush?: boolean; lastCheck?: (() => void) | undefined } = {},
): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode, flush });
    chmodSync(draft, mode);
    lastCheck?.();
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

function foreign(path: string, owner: number): RadarError {
  return new RadarError(
    "untrusted_path",
    `${path} belongs to another user (uid ${owner}). Have it removed, or point XDG_RUNTIME_DIR and XDG_STATE_HOME at folders of your own.`,
  );
}

/** Throws unless `path` is absent or a real folder of this user's that nobody else can enter. */
export function checkPrivateFolder(path: string): void {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat) return;
  if (stat.uid !== currentUid()) throw foreign(path, stat.uid);
  if (!stat.isDirectory()) {
    throw new RadarError(
      "untrusted_path",
      `${path} is a link or a file, and Radar needs a real folder there. Remove it.`,
    );
  }
  if (stat.mode & 0o077) {
    throw new RadarError("untrusted_path", `${path} is open to other users. Close it with: chmod 700 ${path}`);
  }
}

/** Creates a folder for this user alone, or closes one of theirs that is open. It may be a link. */
export function ensurePrivateFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new RadarError("unwritable_folder", `Cannot create ${path} (${codeOf(error)}). Check the folders above it.`);
  }
  const stat = statSync(path);
  if (stat.uid !== currentUid()) throw foreign(path, stat.uid);
  if (stat.mode & 0o077) chmodSync(path, 0o700);
}

/** The longest socket path that every system takes, less room for the file's name. */
const MAX_FOLDER_BYTES = 103 - "/control-00000000.sock".length;

/** Checks the folder that the socket will go in, before anything is made. */
export function socketFolder({ runtimeDirs }: Paths): string {
  const usable = (folder: string): boolean =>
    existsSync(dirname(folder)) && Buffer.byteLength(folder) <= MAX_FOLDER_BYTES;
  const folder = process.env.RADAR_CONTROL_SOCKET
    ? dirname(process.env.RADAR_CONTROL_SOCKET)
    : (runtimeDirs.find(usable) ?? "");
  checkPrivateFolder(folder);
  return folder;
}
