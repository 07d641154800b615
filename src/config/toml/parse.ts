import { parse, TomlError } from "smol-toml";

export type Table = Record<string, unknown>;

/** `refuse` makes the error for a text that is not TOML. */
export function parseToml(
  text: string,
  refuse: (problem: string, line: number | null) => Error,
  options?: Parameters<typeof parse>[1],
): Table {
  if (text.includes("\0")) throw refuse("it is not UTF-8 text. Save it as UTF-8.", null);
  try {
    return parse(text, options);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const why = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw refuse(`line ${error.line}, column ${error.column}: ${why}`, error.line);
  }
}
