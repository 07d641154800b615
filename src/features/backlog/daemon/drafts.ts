// From what someone asks for to the records of new items. Whatever is wrong is refused before any is stored.
import { knownKind } from "../../../agents/kinds.ts";
import { DRIVEN } from "../../../agents/summary.ts";
import { RadarError } from "../../../model/errors.ts";
import { checkName, suggestion } from "../../../model/names.ts";
import { refuseText, withLineFeeds } from "../../../model/prompt.ts";
import { nameFromPrompt } from "../../../model/task-name.ts";
import { listing } from "../../../model/words.ts";
import { cycleFrom } from "../model/after.ts";
import { hasEnded, type ItemRecord, MAX_ITEMS, MAX_TEXT } from "../model/types.ts";
import type { Book } from "./book.ts";

export interface Draft {
  text: string;
  name?: string | undefined;
  after?: string[] | undefined;
  agent?: string | undefined;
  /** Where it stands in the file that it came from. */
  line?: number | undefined;
}

export function checkText(given: string, line?: number): string {
  const text = withLineFeeds(given).trim();
  const tooLong = `It has ${text.length} characters, and the limit is ${MAX_TEXT}. Put the detail in a file of the repository, and name that.`;
  const why = text.length > MAX_TEXT ? tooLong : refuseText(text, true)?.message;
  if (why)
    throw new RadarError("bad_item", `${line ? `The item at line ${line}` : "The text"} cannot be a prompt. ${why}`);
  return text;
}

export function checkKind(given: string): string {
  const kind = knownKind(given);
  if (kind?.input) return kind.name;
  const hint = suggestion(given, DRIVEN) || ` The kinds are: ${DRIVEN.join(", ")}.`;
  throw new RadarError(
    "bad_item",
    `${JSON.stringify(given.slice(0, 80))} is not a kind of agent that Radar can prompt.${hint}`,
  );
}

export const namesIn = (after: readonly string[] = []): string[] => [
  ...new Set(after.map((name) => name.normalize("NFC"))),
];

/** `changed` are new items, or stand in for those of their names. */
export function checkAfter(book: Book, changed: readonly Pick<ItemRecord, "name" | "common" | "after">[]): void {
  const given = new Map(changed.map((item) => [item.name, item]));
  const find = (name: string) => given.get(name) ?? book.items.get(name);
  for (const { after, common } of changed)
    for (const name of after) {
      const other = find(name);
      const hint = (): string => suggestion(name, book.items.keys()) || ' Add that first, or see "radar backlog list".';
      if (!other)
        throw new RadarError(
          "bad_after",
          `--after names ${JSON.stringify(name.slice(0, 80))}, which is not an item.${hint()}`,
        );
      if (other.common !== common)
        throw new RadarError("bad_after", `--after names ${name}, which is an item of another repository.`);
    }
  const cycle = cycleFrom([...given.keys()], (name) => find(name)?.after ?? []);
  if (cycle)
    throw new RadarError(
      "bad_after",
      `That makes a cycle, in which each waits for the next: ${listing(cycle)}. Nothing was changed.`,
    );
}

export function newItems(
  book: Book,
  drafts: readonly Draft[],
  shared: Pick<ItemRecord, "common" | "source" | "addedBy" | "issue">,
  isAgentsName: (name: string) => boolean,
): ItemRecord[] {
  const present = book.itemsOf(shared.common);
  if (present.filter(({ state }) => !hasEnded(state)).length + drafts.length > MAX_ITEMS)
    throw new RadarError(
      "too_many_items",
      `A backlog holds at most ${MAX_ITEMS} items that have not ended. Nothing was added.`,
    );
  const taken = new Set(book.items.keys());
  const given = drafts.map(({ name }) => {
    if (name === undefined) return undefined;
    const checked = checkName(name);
    if (taken.has(checked))
      throw new RadarError(
        "name_taken",
        `There is an item ${checked} already. Choose another name, or remove that one: radar backlog remove ${checked}`,
      );
    taken.add(checked);
    return checked;
  });
  /** The next number to try, so that a thousand tasks that begin alike do not each count from two. */
  const numbers = new Map<string, number>();
  const nameAfter = (text: string): string => {
    const base = shared.issue
      ? `issue-${shared.issue.number}`
      : (nameFromPrompt(text.split("\n", 1)[0] ?? "") ?? "item");
    let number = numbers.get(base) ?? 1;
    const name = (): string => (number === 1 ? base : `${base}-${number}`);
    while (taken.has(name()) || isAgentsName(name())) number++;
    numbers.set(base, number);
    taken.add(name());
    return name();
  };
  const [now, last] = [Date.now(), present.at(-1)?.order ?? 0];
  const items = drafts.map((draft, index): ItemRecord => {
    const text = checkText(draft.text, draft.line);
    return {
      ...shared,
      name: given[index] ?? nameAfter(text),
      text,
      after: namesIn(draft.after),
      kind: draft.agent === undefined ? null : checkKind(draft.agent),
      order: last + index + 1,
      ...{ state: "queued", since: now, reason: null, runs: [], history: [], createdAt: now },
    };
  });
  checkAfter(book, items);
  return items;
}
