// Node cannot read a terminal's settings, so another program does.
import { type TerminalMode, terminalMode } from "../../model/processes/terminal-mode.ts";
import { toolOutput } from "./output.ts";

// Both print one record for each device, ended by a NUL, and change nothing.
const PERL = String.raw`use POSIX;
for (@ARGV) {
  my $settings = POSIX::Termios->new;
  if (sysopen(my $tty, $_, O_RDONLY | O_NOCTTY | O_NONBLOCK)) {
    print $settings->getlflag & ICANON ? "" : "-", "icanon ", $settings->getlflag & ECHO ? "" : "-", "echo"
      if $settings->getattr(fileno $tty);
  }
  print "\0";
}`;
const SHELL = String.raw`for tty; do stty -a <"$tty"; printf '\0'; done`;

/** `stty` is quicker to start than Perl, but takes one device at a time. */
const MAX_FOR_STTY = 3;

/** Devices that cannot be read are left out. */
export async function terminalModes(devices: readonly string[]): Promise<Map<string, TerminalMode>> {
  if (devices.length === 0) return new Map();
  const atOnce = devices.length > MAX_FOR_STTY ? await toolOutput("perl", ["-e", PERL, "--", ...devices]) : "";
  const records = (atOnce || (await toolOutput("/bin/sh", ["-c", SHELL, "sh", ...devices]))).split("\0");
  return new Map(
    devices.flatMap((device, index) => {
      const mode = terminalMode(records[index] ?? "");
      return mode ? [[device, mode]] : [];
    }),
  );
}
