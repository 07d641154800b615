// The part of a Makefile that some goals depend on.

interface Rule {
  targets: string[];
  needs: string[];
  recipe: string[];
}

const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** `lines` is every setting, and each rule that the goals reach. With no goal, make takes the first rule. */
export function reachedIn(text: string, goals: readonly string[]): { lines: string[]; commands: string[] } {
  const rules: Rule[] = [];
  const settings: string[] = [];
  for (const line of text.replaceAll(/\\\r?\n/g, " ").split(/\r?\n/)) {
    const [, targets, needs = "", inline] = /^([^\s#:=][^#:=]*)::?(?![:=])([^;#]*)(?:;(.*))?/.exec(line) ?? [];
    if (line.startsWith("\t")) (rules.at(-1)?.recipe ?? settings).push(line.trim());
    else if (targets) rules.push({ targets: wordsOf(targets), needs: wordsOf(needs), recipe: inline ? [inline] : [] });
    else if (!/^\s*(#|$)/.test(line)) settings.push(line.trim());
  }
  const first = rules.flatMap(({ targets }) => targets).find((target) => !/^\.|%/.test(target));
  const wanted = new Set(goals.length > 0 ? goals : [first]);
  const isReached = ({ targets }: Rule): boolean =>
    targets.some((target) => wanted.has(target) || (/^\.|[%$]/.test(target) && target !== ".PHONY"));
  for (let size = -1; size !== wanted.size; ) {
    size = wanted.size;
    for (const { needs, recipe } of rules.filter(isReached))
      for (const word of [...needs, ...recipe.filter((line) => /make/i.test(line)).flatMap(wordsOf)]) wanted.add(word);
  }
  const reached = rules.filter(isReached);
  const values = new Map(settings.map((line) => [/^\w*/.exec(line)?.[0], line.slice(line.indexOf("=") + 1)]));
  const expanded = (line: string): string =>
    line.replace(/^[@+-]+/, "").replace(/\$[({](\w+)[)}]/g, (_, name) => values.get(name) ?? name.toLowerCase());
  return {
    lines: [...settings, ...reached.flatMap(({ targets, needs, recipe }) => [`${targets}: ${needs}`, ...recipe])],
    commands: reached.flatMap(({ recipe }) => recipe.map(expanded)),
  };
}
