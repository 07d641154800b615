// What the board and an item's page both show and ask.
import {
  ArrowUpToLine,
  Circle,
  CircleCheck,
  CircleOff,
  CircleX,
  Eye,
  Hand,
  LoaderCircle,
  type LucideIcon,
} from "lucide-preact";
import type { VNode } from "preact";
import { hostOf, machinesIn } from "../../../client/machines.ts";
import { shortPath } from "../../../web/browser/state/agents.ts";
import { kept } from "../../../web/browser/state/kept.ts";
import { canAct, fleet } from "../../../web/browser/state/link.ts";
import { type Outcome, operate } from "../../../web/browser/state/receipts.ts";
import { Button, type Tone } from "../../../web/browser/ui/parts.tsx";
import { Sheet } from "../../../web/browser/ui/sheet.tsx";
import { TextBox } from "../../../web/browser/ui/text-box.tsx";
import { backlogsIn } from "../backlogs.ts";
import type { Item, ItemState } from "../protocol.ts";
import { namesIn } from "../shown.ts";

const LOOKS: Record<ItemState, [LucideIcon, Tone]> = {
  review: [Eye, "good"],
  failed: [CircleX, "bad"],
  landing: [ArrowUpToLine, "busy"],
  running: [LoaderCircle, "busy"],
  queued: [Circle, "quiet"],
  landed: [CircleCheck, "good"],
  cancelled: [CircleOff, "quiet"],
};

export function lookOf({ state, agent }: Item): { Icon: LucideIcon; tone: Tone } {
  const isBlocked = state === "running" && fleet.value.agents.get(agent ?? "")?.state === "blocked";
  const [Icon, tone] = isBlocked ? [Hand, "warning" as const] : LOOKS[state];
  return { Icon, tone };
}

/** It changes whenever that machine's list or one of its items would, and when the machine goes or comes back. */
export function revisions(host: string): string {
  const { sections } = fleet.value;
  const own = backlogsIn(sections).filter(({ repository }) => hostOf(repository) === host);
  return [
    machinesIn(sections).find((one) => one.host === host)?.reachable,
    ...own.map(({ revision }) => revision),
  ].join();
}

export const withNotes = (text: string, notes: readonly string[]): Outcome => ({
  tone: notes.length > 0 ? "warning" : "good",
  text: [text, ...notes].join(" "),
});

type Typed = Partial<Record<"text" | "after" | "agent" | "name" | "cwd", string>>;
const NOTHING: Typed = {};

/** For a new item in one of `projects`, or for `item`. What is typed is kept until the daemon has it. */
export function ItemEditor({
  item,
  projects = [],
  onClose,
}: {
  item?: Item;
  projects?: string[];
  onClose(): void;
}): VNode {
  const draft = kept(`backlog item ${item?.name ?? ""}`, NOTHING);
  const own = { text: item?.text ?? "", after: item?.after.join(", ") ?? "", agent: item?.wanted_kind ?? "", name: "" };
  const typed = { ...own, ...draft.value };
  const cwd = projects.find((one) => one === typed.cwd) ?? projects[0];
  const type = (part: Typed): void => {
    draft.value = { ...draft.value, ...part };
  };
  const forget = (): void => {
    draft.value = NOTHING;
  };
  const canSave = canAct.value && typed.text.trim() !== "" && !!(item ?? cwd);
  async function save(): Promise<void> {
    const [params, agent] = [{ text: typed.text, after: namesIn(typed.after) }, typed.agent.trim() || undefined];
    // A receipt would be hidden behind the sheet.
    onClose();
    const result = await (item
      ? operate({
          ...{ doing: `Saving ${item.name}`, onFound: forget, method: "radar.backlog.edit" },
          params: { ...params, name: item.name, agent: agent ?? null },
          done: ({ notes }) => withNotes(`Saved ${item.name}.`, notes),
        })
      : operate({
          ...{ doing: "Adding the item", onFound: forget, method: "radar.backlog.add" },
          params: { ...params, cwd, agent, name: typed.name.trim() || undefined },
          done: (added) => withNotes(`Added ${added.item.name}.`, added.notes),
        }));
    if (result) forget();
  }
  const field = (key: "after" | "agent" | "name", label: string, placeholder: string): VNode => (
    <label class="field">
      <span>{label}</span>
      <input
        type="text"
        autocapitalize="none"
        spellcheck={false}
        placeholder={placeholder}
        value={typed[key]}
        onInput={(event) => type({ [key]: event.currentTarget.value })}
      />
    </label>
  );
  return (
    <Sheet title={item ? `Edit ${item.name}` : "Add to the backlog"} onClose={onClose}>
      <TextBox
        label="Task"
        placeholder="What should be done?"
        rows={4}
        focused
        value={typed.text}
        onChange={(text) => type({ text })}
        onSubmit={() => canSave && save()}
      />
      {!item && !cwd && <p class="hint">Radar knows no repository yet. Add the first item with radar backlog add.</p>}
      {projects.length > 1 && (
        <label class="field">
          <span>Project</span>
          <select value={cwd} onChange={(event) => type({ cwd: event.currentTarget.value })}>
            {projects.map((folder) => (
              <option key={folder} value={folder}>
                {shortPath(folder)}
              </option>
            ))}
          </select>
        </label>
      )}
      {field("after", "After these have landed", "Nothing")}
      <div class="pair">
        {field("agent", "Agent", "The project's")}
        {!item && field("name", "Name", "Automatic")}
      </div>
      <Button look="primary large" disabled={!canSave} onPress={save}>
        {item ? "Save" : "Add"}
      </Button>
    </Sheet>
  );
}
