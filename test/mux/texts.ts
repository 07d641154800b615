import fc from "fast-check";

const awkward = fc.constantFrom(
  ";",
  "\\",
  "#",
  "##",
  "[",
  "#{pid}",
  "#(id)",
  "$HOME",
  "~",
  "'",
  '"',
  "%",
  "{",
  "}",
  " ",
  "-",
  "a",
  "漢",
  "😀",
);
export const texts = fc.array(awkward, { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));
