// A process's arguments and variables where there is no /proc. `ps` joins them with spaces, so they come from the kernel.

import { existsSync } from "node:fs";
import { variablesIn } from "../environment.ts";
import { toolOutputSync } from "./output.ts";

export interface Started {
  argv: string[];
  /** Null where the system withholds it, as macOS does for its own programs. */
  environment: Record<string, string> | null;
}

// Node cannot call sysctl(KERN_PROCARGS2), and the Perl of every macOS can. On Linux it makes the same record.
const PERL = String.raw`
  my $pid = 0 + shift;
  if ($^O eq "darwin") {
    my ($name, $record, $size) = (pack("i3", 1, 49, $pid), "\0" x 262144, pack("Q", 262144));
    my ($limit, $most, $four) = (pack("i2", 1, 8), pack("i", 0), pack("Q", 4));
    ($record, $size) = ("\0" x unpack("i", $most), pack("Q", unpack("i", $most)))
      if syscall(202, $limit, 2, $most, $four, 0, 0) == 0;
    syscall(202, $name, 3, $record, $size, 0, 0) == 0 or exit 1;
    print substr($record, 0, unpack("Q", $size));
  } else {
    undef $/;
    my ($words, $variables) = map { my $file; open($file, "<", "/proc/$pid/$_") ? scalar <$file> : "" } qw(cmdline environ);
    $words =~ s/([^\0])\z/$1\0/;
    print pack("i", $words =~ tr/\0//), "program\0\0", $words, $variables;
  }`;

/** What the kernel puts after the variables, for the loader. */
const LOADER_STRING =
  /^(pfz|stack_guard|malloc_entropy|ptr_munge|main_stack|th_port|arm64e_abi|(executable|dyld)_[a-z]+)=/;

/** The count of arguments, the program's path, padding, the arguments, the variables. Each string ends in a NUL. */
export function parseStarted(record: Buffer): Started | null {
  const count = record.length > 4 ? record.readInt32LE(0) : 0;
  const strings = record
    .toString("utf8", 4)
    .replace(/^[^\0]*\0+/, "")
    .split("\0");
  if (count < 1 || strings.length <= count) return null;
  const argv = strings.slice(0, count);
  // A program that sets its title blanks the rest.
  while (argv.at(-1) === "") argv.pop();
  const variables = variablesIn(strings.slice(count).filter((entry) => !LOADER_STRING.test(entry)));
  return { argv, environment: Object.keys(variables).length > 0 ? variables : null };
}

export function readStarted(pid: number): Started | null {
  return parseStarted(toolOutputSync("perl", ["-e", PERL, String(pid)]));
}

const MAX_PATH_WORDS = 8;
const MAX_PATHS_AT = 4;

/** A guess from the words that `ps` prints. The paths of the program and its script keep their spaces, if they exist. */
export function guessArguments(words: readonly string[]): string[] {
  const [argv, rest] = [[] as string[], [...words]];
  while (rest.length > 0 && argv.length < MAX_PATHS_AT) {
    let length = rest[0]?.startsWith("/") ? Math.min(rest.length, MAX_PATH_WORDS) : 1;
    while (length > 1 && !existsSync(rest.slice(0, length).join(" "))) length--;
    argv.push(rest.splice(0, length).join(" "));
  }
  return [...argv, ...rest];
}
