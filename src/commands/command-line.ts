// From a command's input to the words that give it.
import type { Command, Input } from "./command.ts";

export const isPositional = ({ form }: Input): boolean => form === "argument" || form === "rest";

export const flagOf = (key: string): string => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

export function commandLine({ name, input: inputs }: Command, input: Readonly<Record<string, unknown>>): string[] {
  const given = Object.entries(inputs).flatMap(([key, one]) =>
    [input[key] ?? []].flat().map((value) => ({ key, one, value })),
  );
  const options = given
    .filter(({ one }) => !isPositional(one))
    .map(({ key, one, value }) => `${flagOf(key)}${one.form === "flag" ? "" : `=${value}`}`);
  const positional = given.filter(({ one }) => isPositional(one)).map(({ value }) => String(value));
  return [...name.split(" "), ...options, ...(positional.length > 0 ? ["--", ...positional] : [])];
}
