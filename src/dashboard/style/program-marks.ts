// Marks for the programs that panes and tasks run. The built-in ones are Nerd Font code points.

const BUILT_IN: [mark: number, programs: string][] = [
  [0xe62b, "vi vim nvim"],
  [0xe632, "emacs"],
  [0xf044, "nano hx helix micro"],
  [0xe702, "git lazygit tig jj gh"],
  [0xe718, "node npm npx pnpm yarn bun deno"],
  [0xe73c, "python python3 pytest uv pip"],
  [0xe7a8, "cargo rustc"],
  [0xe627, "go"],
  [0xf313, "nix nix-build nixos-rebuild"],
  [0xf308, "docker podman"],
  [0xf0ad, "make just cmake ninja"],
  [0xf1c0, "psql mysql sqlite3 redis-cli"],
  [0xf233, "ssh mosh"],
  [0xf080, "top htop btop"],
  [0xf02d, "man less bat"],
];

const BY_PROGRAM = new Map(
  BUILT_IN.flatMap(([mark, programs]) =>
    programs.split(" ").map((name) => [name, String.fromCodePoint(mark)] as const),
  ),
);

/** A mark that the user set is drawn with any font. */
export function programMark(program: string, own: Readonly<Record<string, string>>, nerdFont: boolean): string | null {
  const set = Object.hasOwn(own, program) ? own[program] : undefined;
  if (set !== undefined) return set === "" || set.toLowerCase() === "none" ? null : set;
  return (nerdFont && BY_PROGRAM.get(program)) || null;
}
