// The command that reaches a host, and what its failures mean.
import { RadarError } from "../../../model/errors.ts";

export interface Route {
  name: string;
  destination: string | null;
  command: string[] | null;
  /** The program there, if it is not `radar` on the login shell's PATH. */
  radar: string | null;
}

export function checkRoute({ destination, command }: Route): void {
  if ((destination === null) === (command === null))
    throw new RadarError("bad_params", "Give an SSH destination, or a command after --, and not both.");
  if (destination !== null && /^-|[\s\p{Cc}]/u.test(destination))
    throw new RadarError(
      "bad_params",
      `${JSON.stringify(destination.slice(0, 80))} is not an SSH destination. Give [user@]host or ssh://[user@]host[:port], and put other options in ~/.ssh/config.`,
    );
  if (command?.[0] === "") throw new RadarError("bad_params", "The command after -- names no program.");
}

// Nothing here touches host keys. Nobody could answer a prompt; a link that stays up for days must not hold the
// user's forwarded ports, or become the master that their own sessions depend on.
const SSH_OPTIONS = ["BatchMode=yes", "ClearAllForwardings=yes", "ControlMaster=no", "RemoteCommand=none"];

/** Only `sh` is appended, and its script goes to standard input, so no transport's quoting matters. */
export function transportCommand({ destination, command }: Route): string[] {
  return [...(command ?? ["ssh", "-T", ...SSH_OPTIONS.flatMap((one) => ["-o", one]), "--", destination ?? ""]), "sh"];
}

const FOR_TRANSPORTS =
  /^(PATH|SSH_AUTH_SOCK|KRB5CCNAME|KUBECONFIG|AWS_PROFILE|DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY)|CONTAINER_(HOST|CONNECTION))$/;

/** What `ssh`, `docker` and `kubectl` find their way by. None of it is secret, so it can be stored. */
export function transportVariables(env: Readonly<Record<string, string | undefined>>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).filter((entry): entry is [string, string] => FOR_TRANSPORTS.test(entry[0]) && !!entry[1]),
  );
}

const NOT_FOUND = "radar-not-found";

/** One line of `sh`. Version managers often set PATH only for interactive shells, and containers for none. */
export function bridgeScript(quotedProgram: string): string {
  const bridge = `'exec "$RADAR_PROGRAM" bridge'`;
  const found = "status=$?; [ $status = 127 ] || exit $status";
  return `${[
    `export RADAR_PROGRAM=${quotedProgram}`,
    `case $RADAR_PROGRAM in "~/"*) RADAR_PROGRAM=$HOME/\${RADAR_PROGRAM#??};; esac`,
    '[ -n "$SHELL" ] || SHELL=$(getent passwd "$(id -u)" 2>/dev/null | cut -d: -f7)',
    // A service account has no shell, and csh takes -l only by itself.
    'set -- -l; case $SHELL in "" | */nologin | */false) SHELL=/bin/sh;; *csh) set --;; esac; export SHELL',
    `"$SHELL" "$@" -c ${bridge}; ${found}`,
    `"$SHELL" "$@" -i -c ${bridge}; ${found}`,
    `"$RADAR_PROGRAM" bridge; ${found}`,
    `echo ${NOT_FOUND} >&2; exit 127`,
  ].join("; ")}\n`;
}

export interface Ending {
  status: number | null;
  stderr: string;
  /** The bridge had answered. */
  greeted: boolean;
}

/** These do not pass by themselves, and a server may ban a client that keeps failing to log in. */
export const NEEDS_A_PERSON = ["host_key_unknown", "host_key_changed", "login_refused", "host_is_local"];

export function mismatch(name: string, theirs: string, ours: string): RadarError {
  return new RadarError(
    "radar_mismatched",
    `The radar on ${name} (${theirs}) cannot talk with this one (${ours}). Install the same version on both: npm install -g agent-radar@${ours}`,
  );
}

export function unstarted({ command }: Route, cause: string): RadarError {
  return new RadarError(
    "transport_missing",
    `${command?.[0] ?? "ssh"} could not be run (${cause}). Install it, or put it on PATH.`,
  );
}

/** Why the command ended, and what to do about it. */
export function diagnose(route: Route, { status, stderr, greeted }: Ending, version: string): RadarError {
  const { name, destination, command, radar } = route;
  const program = command?.[0] ?? "ssh";
  const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() !== "" && line !== NOT_FOUND);
  const said = (lines.at(-1) ?? "").trim().replace(/\.$/, "").slice(0, 200);
  const byHand = destination ? `ssh ${destination}` : `${command?.join(" ")} sh`;

  if (greeted) return new RadarError("link_lost", `The link to ${name} was lost${said && ` (${said})`}. Reconnecting.`);
  if (/REMOTE HOST IDENTIFICATION HAS CHANGED|REVOKED HOST KEY/.test(stderr))
    return new RadarError(
      "host_key_changed",
      `The host key of ${name} is not the one that SSH has on record, which can mean an attack. Run "${byHand}" for the details, and replace the key only if you know why it changed.`,
    );
  if (/Host key verification failed/.test(stderr))
    return new RadarError(
      "host_key_unknown",
      `SSH does not know the host key of ${name}. Run "${byHand}" once, and check the fingerprint before you accept it.`,
    );
  if (/Permission denied \(|Too many authentication failures/.test(stderr))
    return new RadarError(
      "login_refused",
      `${name} refused the login, and Radar cannot ask for a password or a passphrase. Load your key with ssh-add, or install it with ssh-copy-id, until "${byHand}" asks nothing.`,
    );
  if (stderr.includes(NOT_FOUND))
    return new RadarError(
      "radar_missing",
      /env: .?node/.test(stderr)
        ? `radar is installed on ${name}, but its login shell finds no node. Put Node on the PATH that its profile sets.`
        : `The login shell on ${name} finds no ${radar ?? "radar"}. Install it there with "npm install -g agent-radar@${version}", or add the host with --radar PATH.`,
    );
  if (status === 0)
    return new RadarError(
      "transport_failed",
      `"${byHand}" ended without starting Radar. It must pass its standard input on (docker and kubectl need -i), and the login shell must not replace itself.`,
    );
  return new RadarError(
    "host_unreachable",
    `${name} cannot be reached: ${said || `${program} ended with ${status ?? "a signal"}`}. Check that "${byHand}" works.`,
  );
}
