// The prompt box: text for one agent or several, and what became of it.
import type { RadarError } from "../../model/errors.ts";
import { isCommand } from "../../model/prompt.ts";
import { listing, plural, stateWords } from "../../model/words.ts";
import type { Agent, Delivery, Operation } from "../../protocol/views.ts";
import { type Field, field } from "../../terminal/field.ts";
import { type Line, span } from "../../terminal/spans.ts";
import { editArea, insert, layOutArea, moveLine } from "../../terminal/text-area.ts";
import { inKeys } from "../advice.ts";
import { answerTo, ask, showMessage, showOutcome, want, whyOffline } from "../requests.ts";
import { isText, SAVING_FAILED, saved } from "../saved.ts";
import { type Dashboard, type Effect, type Scene, type Step, slot, type Want } from "../state.ts";
import { dialogWidth, drawDialog, paragraph, SEPARATOR } from "../widgets/shapes.ts";
import { offer } from "./confirm.ts";
import { type Handle, overlay } from "./kind.ts";

type Receipt = Pick<Delivery, "agent" | "message"> & {
  id: string | null;
  status: Delivery["status"] | "sending" | "answered";
};

export interface Addressing {
  to: readonly Agent[];
  /** The dialog that the words answer. */
  dialog?: string;
  /** The choices that go with them, in a question that takes several. */
  choice?: string;
  /** Closes the box as soon as the text is sent. */
  onSent?(state: Dashboard): Dashboard;
  onRefused?(state: Dashboard): Dashboard;
}

interface PromptBox extends Addressing {
  text: Field;
  /** How far back in the history, and the text that was there before. */
  recalled: { back: number; draft: Field } | null;
  receipts: readonly Receipt[];
  /** The text that the receipts are for. */
  sent: string | null;
}

const KEPT_PROMPTS = 100;
const TEXT_ROWS = 6;
const STATUS_ROWS = 5;

/** By the ids of those whom it is for. */
const DRAFTS = saved("prompt draft", isText);
// They last as long as the dashboard, and are written nowhere.
const HISTORY = slot<readonly string[]>("prompt history", []);
const QUEUED = slot<Readonly<Record<string, string>>>("queued texts", {});

const keyOf = ({ to }: Addressing): string => to.map(({ id }) => id).join(" ");
const withDraft = (state: Dashboard, box: Addressing, text: string): Dashboard =>
  DRAFTS.set(state, keyOf(box), text.trim() === "" ? undefined : text);

export const keepDraft = (state: Dashboard, agent: Agent, text: string): Dashboard =>
  withDraft(state, { to: [agent] }, text);

const draftWords = ({ agents }: Dashboard, key: string): string =>
  `a prompt for ${key.replace(/\S+/g, (id) => agents.get(id)?.name ?? id).replaceAll(" ", ", ")}`;

/** Those that could not be saved, for agents that are still listed. */
export function unsentPrompts(state: Dashboard): string[] {
  return (SAVING_FAILED.get(state) ? DRAFTS.all(state) : [])
    .filter(([key]) => key.split(" ").some((id) => state.agents.has(id)))
    .map(([key]) => draftWords(state, key));
}

function queueOf(state: Dashboard, { to: [only, other] }: PromptBox): Want<"radar.op.list"> | null {
  const agent = only && !other ? state.agents.get(only.id) : undefined;
  return agent
    ? want("radar.op.list", { agent: agent.id, limit: 20 }, { tag: [agent.queued, agent.state], everyMs: 1000 })
    : null;
}

function operationsOf(state: Dashboard, box: PromptBox): Operation[] {
  const wanted = queueOf(state, box);
  return (wanted && answerTo(state, wanted)?.operations) ?? [];
}

const waitingIn = (operations: readonly Operation[]): Operation[] =>
  operations.filter(({ delivery }) => delivery?.status === "queued");

const isRefused = ({ status }: Receipt): boolean => status === "refused" || status === "cancelled";
const hasFailed = (receipt: Receipt): boolean => isRefused(receipt) || receipt.status === "unconfirmed";

export function remembered(state: Dashboard, ...texts: string[]): Dashboard {
  const added = [...new Set(texts)].filter((text) => text.trim() !== "");
  const earlier = HISTORY.get(state).filter((text) => !added.includes(text));
  return HISTORY.set(state, [...earlier, ...added].slice(-KEPT_PROMPTS));
}

function close(state: Dashboard, box: PromptBox): Dashboard {
  const { text, recalled } = box;
  // A look through the history leaves the draft as it was. An edit of an old prompt pushes the draft there.
  const looked = recalled?.draft.text && HISTORY.get(state).includes(text.text);
  const kept = recalled && !looked ? remembered(state, recalled.draft.text) : state;
  return withDraft(PROMPT.close(kept), box, looked ? recalled.draft.text : text.text);
}

function received(current: Dashboard, sent: PromptBox, receipt: Receipt): Step {
  const { text } = sent.text;
  const refused = isRefused(receipt);
  let state =
    receipt.status === "queued" && receipt.id
      ? QUEUED.set(current, { ...QUEUED.get(current), [receipt.id]: text.slice(0, 200) })
      : current;
  const box = PROMPT.read(state);
  if (box && keyOf(box) === keyOf(sent)) {
    const receipts = [...box.receipts.filter(({ agent }) => agent !== receipt.agent), receipt];
    // Whatever was typed since stays, and the refused text is one step back in the history.
    return [PROMPT.change(state, { receipts, text: refused && box.text.text === "" ? sent.text : box.text })];
  }
  if (refused) state = withDraft(sent.onRefused?.(state) ?? state, sent, DRAFTS.get(state, keyOf(sent)) ?? text);
  const tone = hasFailed(receipt) ? "error" : "info";
  return showOutcome(state, { tone, text: `${receiptWords(receipt)}${refused ? " The text is kept." : ""}` });
}

const receiptWords = ({ agent, status, message }: Receipt): string =>
  `${agent}: ${status}.${message ? ` ${message}` : ""}`;

/** Asks first, if the agent would run this text itself. */
export function confirmCommand(state: Dashboard, text: string, whom: string, act: (state: Dashboard) => Step): Step {
  if (!isCommand(text)) return act(state);
  const [line = ""] = text.trim().split("\n", 1);
  const isSlash = line.startsWith("/");
  const what = isSlash ? "a command of its own" : line.startsWith("!") ? "a shell command" : "the command to quit";
  const story = `${whom} will take this as ${what}, not as a prompt: ${line}`;
  return offer(state, { title: `Send ${line.split(/\s/, 1)[0]}?`, verb: "Send", story, goAhead: isSlash, act });
}

function trySending(state: Dashboard, box: PromptBox): Step {
  const { text } = box.text;
  const refusal = whyOffline(state);
  if (refusal !== null || text.trim() === "") return refusal ? showMessage(state, refusal, "warning") : [state];
  if (box.dialog) return send(state, box);
  return confirmCommand(state, text, listing(box.to.map(({ name }) => name)), (later) => send(later, box));
}

function send(current: Dashboard, box: PromptBox): Step {
  const { text } = box.text;
  // The same text again is a retry: those who have it do not get it twice.
  const retries = text === box.sent && box.receipts.some(isRefused);
  const accepted = retries ? box.receipts.filter((receipt) => !isRefused(receipt)) : [];
  const to = box.to.filter(({ name }) => !accepted.some(({ agent }) => agent === name));
  const effects = to.map(({ id, name: agent }): Effect => {
    const failed = (state: Dashboard, { code, message }: RadarError): Step =>
      received(state, box, { agent, id: null, status: code === "disconnected" ? "unconfirmed" : "refused", message });
    if (box.dialog)
      return ask(
        "radar.agent.answer",
        { agent: id, text, dialog: box.dialog, ...(box.choice && { choice: box.choice }) },
        (state) => received(state, box, { agent, id: null, status: "answered", message: null }),
        failed,
      );
    return ask(
      "radar.agent.prompt",
      { agent: id, text, ...(isCommand(text) && { as_command: true }) },
      (state, { delivery }) => received(state, box, { ...delivery, agent }),
      failed,
    );
  });
  const marked = new Set([...current.marked].filter((id) => !to.some((agent) => agent.id === id)));
  const state = withDraft(remembered({ ...current, marked }, box.recalled?.draft.text ?? "", text), box, "");
  if (box.onSent) return [box.onSent(PROMPT.close(state)), ...effects];
  const receipts = to.map(({ name }): Receipt => ({ agent: name, id: null, status: "sending", message: null }));
  return [
    PROMPT.change(state, { text: field(""), recalled: null, receipts: [...accepted, ...receipts], sent: text }),
    ...effects,
  ];
}

function move(current: Dashboard, { text, recalled }: PromptBox, direction: 1 | -1): Dashboard {
  const within = moveLine(text, direction);
  if (within) return PROMPT.change(current, { text: within });
  // An old prompt that has been edited is the draft from then on.
  const edited = recalled && !HISTORY.get(current).includes(text.text);
  const state = edited ? remembered(current, recalled.draft.text) : current;
  const { back: was, draft } = recalled && !edited ? recalled : { back: 0, draft: text };
  const back = was - direction;
  if (back <= 0) return PROMPT.change(state, { text: draft, recalled: null });
  const earlier = HISTORY.get(state).at(-back);
  return earlier === undefined ? state : PROMPT.change(state, { text: field(earlier), recalled: { back, draft } });
}

export const inEditor = ({ text }: Field, use: (state: Dashboard, text: Field) => Dashboard): Effect => ({
  type: "edit",
  what: { text },
  onDone: (later, edited) => [use(later, field(edited.replace(/\r\n/g, "\n").replace(/\n$/, "")))],
  onFailed: (later, { message }) => showMessage(later, message, "error"),
});

/** What the words answer, and what sending them does. */
function askedLines(theme: Scene["theme"], { dialog, to: [agent] }: PromptBox, width: number): Line[] {
  if (!dialog || !agent) return [];
  const refuses =
    agent.reason === "permission" ? "Sending denies this request, and gives the agent your text instead." : "";
  return [
    ...paragraph(agent.detail ?? "", width, 3, theme.states.blocked.style),
    ...(refuses ? paragraph(refuses, width, 2, theme.subtle) : []),
  ];
}

function statusLines({ state, theme, clock }: Scene, box: PromptBox, width: number): Line[] {
  const operations = operationsOf(state, box);
  const receipts = box.receipts.flatMap((given) => {
    const receipt = { ...given, ...operations.find(({ id }) => id === given.id)?.delivery, agent: given.agent };
    const bad = hasFailed(receipt);
    const pending = receipt.status === "queued" || receipt.status === "sending";
    const style = bad ? theme.error : pending ? theme.waiting : theme.done;
    return paragraph(inKeys(state.keymap, receiptWords(receipt)), width, box.to.length > 1 ? 1 : 3, style).map(
      (line) => ({ line, bad }),
    );
  });
  const queue = waitingIn(operations).map(({ id, requested_at }, index): Line => {
    const text = QUEUED.get(state)[id] ?? "sent from elsewhere";
    return [span(`queue ${index + 1}${SEPARATOR}${clock.age(requested_at)}${SEPARATOR}`, theme.subtle), span(text)];
  });
  const lines = [
    ...askedLines(theme, box, width),
    ...receipts.sort((a, b) => Number(b.bad) - Number(a.bad)).map(({ line }) => line),
    ...queue,
  ];
  return lines.length > STATUS_ROWS
    ? [...lines.slice(0, STATUS_ROWS - 1), [span(`and ${lines.length - STATUS_ROWS + 1} more`, theme.subtle)]]
    : lines;
}

const PROMPT: Handle<PromptBox> = overlay({
  keys: "prompt",
  wants: (state, box) => [queueOf(state, box) ?? []].flat(),
  offers: (state, box, action) => action !== "withdraw" || waitingIn(operationsOf(state, box)).length > 0,
  onInput: (state, box, input) => [PROMPT.change(state, { text: editArea(box.text, input) })],
  settle(state, box) {
    const { text, recalled } = box;
    const looked = recalled && HISTORY.get(state).includes(text.text);
    return [withDraft(state, box, looked ? recalled.draft.text : text.text)];
  },
  onAction(state, box, action) {
    switch (action) {
      case "send":
        return trySending(state, box);
      case "new_line":
        return [PROMPT.change(state, { text: insert(box.text, "\n") })];
      case "up":
      case "down":
        return [move(state, box, action === "down" ? 1 : -1)];
      case "editor":
        return [state, inEditor(box.text, (later, text) => PROMPT.change(later, { text }))];
      case "withdraw": {
        const last = waitingIn(operationsOf(state, box)).at(-1);
        return last ? [state, ask("radar.op.cancel", { id: last.id })] : [state];
      }
      case "close":
        return [close(state, box)];
    }
  },
  draw(scene, box, over) {
    const { frame, state, theme } = scene;
    const width = dialogWidth(over, 84);
    const height = Math.max(1, Math.min(TEXT_ROWS, over.height - 3 - STATUS_ROWS));
    const { rows, cursor } = layOutArea(box.text, { width, height });
    const agents = box.to.map((agent) => state.agents.get(agent.id) ?? agent);
    const [first] = agents;
    const whom =
      first && agents.length === 1
        ? `${first.name}${SEPARATOR}${stateWords(first)}`
        : `${plural(agents.length, "agent")}: ${agents.map(({ name }) => name).join(", ")}`;
    const status = statusLines(scene, box, width);
    const lines = [
      ...Array.from({ length: height }, (_, row): Line => [span(rows[row] ?? "")]),
      [span("─".repeat(width), theme.subtle)],
      ...Array.from({ length: STATUS_ROWS }, (_, row) => status[row] ?? []),
    ];
    const count = box.text.text.split("\n").length;
    const inside = drawDialog(scene, over, {
      title: `${box.dialog ? "Answer" : "Prompt"} ${whom}`,
      width,
      lines,
      note: count > 1 ? plural(count, "line") : "",
    });
    if (cursor.y < inside.height && cursor.x < inside.width)
      frame.cursor = { x: inside.x + cursor.x, y: inside.y + cursor.y };
  },
});

export function openPrompt(
  state: Dashboard,
  addressing: Addressing,
  text = DRAFTS.get(state, keyOf(addressing)) ?? "",
): Step {
  return [PROMPT.open(state, { ...addressing, text: field(text), recalled: null, receipts: [], sent: null })];
}
