// Claude gives its quota, its context window and its live cost only to a status line, and has room for only one.
// So Radar's goes in front of the user's command, in the same shell, and that command runs with or without Radar.

import { dirname, join, resolve } from "node:path";
import { isTable, parseJson } from "../../model/values.ts";
import { peekJson } from "../../system/files.ts";
import { shellQuote } from "../../system/programs.ts";
import { field } from "../json.ts";
import { STATUS_FOLDER } from "../quota.ts";

export const RECORDER = "claude-status-line.sh";

export function recorder(assets: string): string {
  return `# Keeps what Claude gives its status line, for Radar. It is sourced, and leaves the same input for what follows.
radar_input=$(cat)
radar_keep() {
  radar_file=\${radar_input#*'"session_id":"'}
  radar_file=\${radar_file%%'"'*}
  case $radar_file in "" | *[!A-Za-z0-9-]*) return ;; esac
  radar_file=${shellQuote(join(dirname(assets), STATUS_FOLDER))}/$radar_file.claude
  # The session's age differs at every run, and is no reason to wake the daemon.
  radar_now=$radar_input
  case $radar_now in *'"total_duration_ms":'*)
    radar_rest=\${radar_now#*'"total_duration_ms":'}
    radar_now=\${radar_now%%'"total_duration_ms":'*}'"total_duration_ms":0'\${radar_rest#"\${radar_rest%%[!0-9.]*}"}
  esac
  # A Claude that has resumed the conversation writes its own first figures, even if they are the same.
  { read -r radar_before && IFS= read -r radar_before && read -r radar_writer; } <"$radar_file"
  [ "$radar_writer $radar_before" = "$PPID $radar_now" ] ||
    printf '%s\\n' "\${CLAUDE_CONFIG_DIR:-$HOME/.claude}" "$radar_now" "$PPID" >"$radar_file"
}
radar_keep 2>/dev/null
exec <<RADAR_INPUT
$radar_input
RADAR_INPUT
unset -f radar_keep
unset radar_input radar_file radar_now radar_rest radar_before radar_writer
`;
}

/** What goes before a status line's own command. */
export function recording(assets: string): string {
  const script = shellQuote(join(assets, RECORDER));
  return `[ ! -r ${script} ] || . ${script}; `;
}

/** The same, whichever state folder it points at. */
export const RECORDING = /^\[ ! -r ('.*?\/agent-radar\/assets\/claude-status-line\.sh') \] \|\| \. \1;? ?/;

/**
 * Prints the status line's command from the first of its files that has one. Like Claude, it passes over a file that
 * is not strict JSON: `shape` has a letter for each token, and a valid one folds up to a single value.
 */
const FIRST_COMMAND = String.raw`
function hex(text,  n, i) {
  for (i = 1; i <= 4; i++) n = n * 16 + index("0123456789abcdef", tolower(substr(text, i, 1))) - 1
  return n
}
function utf8(n,  lead, room, rest) {
  if (n < 128) return sprintf("%c", n)
  lead = 128
  for (room = 64; n >= room; room /= 2) { rest = sprintf("%c", 128 + n % 64) rest; n = int(n / 64); lead += room }
  return sprintf("%c", lead + n) rest
}
function unquote(text,  out, at, c, n) {
  text = substr(text, 2, length(text) - 2)
  while (at = index(text, "\\")) {
    out = out substr(text, 1, at - 1); c = substr(text, at + 1, 1); text = substr(text, at + 2)
    if (c != "u") { out = out substr("\"\\/\b\f\n\r\t", index("\"\\/bfnrt", c), 1); continue }
    n = hex(text); text = substr(text, 5)
    if (n >= 55296 && n < 56320) { n = 65536 + (n - 55296) * 1024 + hex(substr(text, 3)) - 56320; text = substr(text, 7) }
    out = out utf8(n)
  }
  return out text
}
function commandIn(file,  line, lines, count, named, i, token, c, last, shape, depth, key, set) {
  while ((getline line < file) > 0) { lines[++count] = line; named += index(line, "\"statusLine\"") }
  close(file)
  if (!named) return ""
  if (index(lines[1], "\357\273\277") == 1) lines[1] = substr(lines[1], 4)
  for (i = 1; i <= count; i++) for (line = lines[i]; match(line, /[^ \t\r]/); last = token) {
    line = substr(line, RSTART)
    if (!match(line, /^("([^"\\]|\\["\\\/bfnrtu])*"|[][{}:,]|true|false|null|-?[0-9][-+.eE0-9]*)/)) return ""
    token = substr(line, 1, RLENGTH); line = substr(line, RLENGTH + 1); c = substr(token, 1, 1)
    shape = shape (c == "\"" ? "s" : index("[]{}:,", c) ? c : "v")
    if (c == "{" || c == "[") key[++depth] = ""
    else if (c == "}" || c == "]") depth--
    else if (c == ":") key[depth] = last
    else if (c == "\"" && last == ":" && depth == 2 && key[1] == "\"statusLine\"") set[key[2]] = token
  }
  while (gsub(/\[([sv](,[sv])*)?\]|[{](s:[sv](,s:[sv])*)?[}]/, "v", shape)) continue
  return shape == "v" && set["\"type\""] == "\"command\"" ? set["\"command\""] : ""
}
BEGIN {
  for (f = 1; f < ARGC && found == ""; f++) found = commandIn(ARGV[f])
  printf "%s", unquote(found)
}`;

/**
 * Runs the command that Radar's `--settings` displaces, looked up at each run in Claude's own order. It is all in the
 * setting, so it needs no file of Radar's. Claude runs no status line before its folder is trusted, this one included.
 * The first local settings are those of the repository, which its worktrees share, unless that is the home folder.
 */
const USERS_OWN = `eval "$(
project=$CLAUDE_PROJECT_DIR
root=$project
while [ "\${root%/*}" != "$root" ] && [ ! -e "$root/.git" ]; do root=\${root%/*}; done
if [ -f "$root/.git" ] && read -r git git <"$root/.git"; then
  [ "\${git#/}" != "$git" ] || git=$root/$git
  [ "\${git%/.git/worktrees/*}" = "$git" ] || root=\${git%/.git/worktrees/*}
fi
[ -n "$root" ] && [ -O "$root" ] && [ ! "$root" -ef "$HOME" ] || root=$project
set --
for file in "$root/.claude/settings.local.json" "$project/.claude/settings.local.json" "$project/.claude/settings.json" "\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"; do
  [ -f "$file" ] && [ -r "$file" ] && set -- "$@" "$file"
done
[ $# = 0 ] || LC_ALL=C awk '${FIRST_COMMAND.replace(/\n */g, "\n")}' "$@" </dev/null
)"`;

/** Claude merges it key by key with the user's, whose padding and refresh therefore hold. */
export const statusLine = (assets: string): object => ({ type: "command", command: recording(assets) + USERS_OWN });

/** Keys that hold no secret, and no path that Claude would take as relative to their file. */
const PORTABLE = /^(\$schema|statusLine|model|theme|tui|outputStyle|editorMode|viewMode|language|effortLevel)$/;

/** The value of the user's own `--settings`, as JSON with Radar's status line in it. Null if it must stay as it is. */
export function withStatusLine(given: string, cwd: string, assets: string): string | null {
  const isInline = given.trimStart().startsWith("{");
  // Claude reads this file once, so a copy cannot fall behind it.
  const settings = isInline ? parseJson(given) : peekJson(resolve(cwd, given));
  if (!isTable(settings)) return null;
  const canMove = ([key, value]: [string, unknown]): boolean => PORTABLE.test(key) || typeof value === "boolean";
  if (!isInline && !Object.entries(settings).every(canMove)) return null;
  const own = settings.statusLine;
  if (own === undefined) return JSON.stringify({ ...settings, statusLine: statusLine(assets) });
  const command = field(own, "command");
  if (!isTable(own) || typeof command !== "string" || RECORDING.test(command)) return null;
  return JSON.stringify({ ...settings, statusLine: { ...own, command: recording(assets) + command } });
}
