// What a command line says of the program that it runs.

export const fileName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export const isNode = (path: string): boolean => /^(node|nodejs|bun)(-?\d+)?$/.test(fileName(path));

/** Interpreters whose scripts Radar does not follow. */
export const isOtherInterpreter = (path: string): boolean =>
  /^((a|ba|da|z|k|c|tc|fi)?sh|(python|perl|ruby)[\d.]*)$/.test(fileName(path));

/** Nix moves a wrapped program to `.name-wrapped`, and a login shell is called `-name`. */
export const commandName = (path: string): string =>
  fileName(path)
    .replace(/^\.(.+)-wrapped$/, "$1")
    .replace(/^-/, "");

const INLINE = /^(-[ep]+|--eval|--print)(=|$)/;
const TAKES_VALUE = /^(-[rC]|--(require|import|loader|experimental-loader|conditions|env-file|disable-warning|title))$/;

/** The script in the arguments of `node`, or null if it runs inline code or none. */
export function scriptArgument(argv: readonly string[]): string | null {
  for (let index = 1; index < argv.length; index++) {
    const word = argv[index] ?? "";
    if (INLINE.test(word)) return null;
    if (TAKES_VALUE.test(word)) index++;
    else if (!word.startsWith("-")) return word || null;
  }
  return null;
}

/** Whether two paths differ only in version numbers, as `versions/2.0.1` and `versions/2.1.0` do. */
export function areVersionsOfOne(a: string, b: string): boolean {
  const unversioned = (path: string): string => path.replace(/\d+(\.\d+)+([-+_][\w.]+)?/g, "\0");
  return a !== b && unversioned(a) === unversioned(b);
}
