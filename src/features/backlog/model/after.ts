// The order that `--after` puts on items.

/** A circle of names, with the first again at its end, that can be reached from one of `from`. Null if there is none. */
export function cycleFrom(from: readonly string[], afterOf: (name: string) => readonly string[]): string[] | null {
  const cleared = new Set<string>();
  // No recursion: a chain can be thousands long.
  for (const first of from) {
    const path = [{ name: first, next: 0 }];
    const onPath = new Set([first]);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const name = cleared.has(top.name) ? undefined : afterOf(top.name)[top.next++];
      if (name === undefined) {
        cleared.add(top.name);
        onPath.delete(top.name);
        path.pop();
      } else if (onPath.has(name)) {
        const names = path.map((step) => step.name);
        return [...names.slice(names.indexOf(name)), name];
      } else {
        onPath.add(name);
        path.push({ name, next: 0 });
      }
    }
  }
  return null;
}
