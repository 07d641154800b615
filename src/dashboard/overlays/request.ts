// The whole of what an agent asks. Its choices answer once the end has been on show.
import { plural } from "../../model/words.ts";
import type { Agent } from "../../protocol/views.ts";
import type { Rect } from "../../terminal/frame.ts";
import type { Line } from "../../terminal/spans.ts";
import { attach } from "../attach.ts";
import { layOut } from "../layout.ts";
import { wholeRequest } from "../request-lines.ts";
import { showMessage } from "../requests.ts";
import type { Dashboard, Step } from "../state.ts";
import { dialogWidth, drawDialog, WHEEL_ROWS } from "../widgets/shapes.ts";
import { type Aftermath, asDrawn, isAnswerKey, itemKey, onAnswerKey, type Ticks, tickedIn } from "./consent.ts";
import { type Handle, moved, overlay } from "./kind.ts";

interface Request extends Aftermath {
  item: Agent;
  changedAt: number;
  scroll: number;
  /** The user has scrolled to its end. */
  read: boolean;
  ticks?: Ticks;
}

const COLUMNS = { least: 56, most: 160 };

function measure({ theme }: Dashboard, { item, ticks, scroll }: Request, over: Rect) {
  const rows = [...(item.dialog?.text ?? "").split("\n"), ...(item.dialog?.choices ?? [])];
  const widest = rows.reduce((most, row) => Math.max(most, row.length + 7), COLUMNS.least);
  const width = dialogWidth(over, Math.min(COLUMNS.most, widest));
  const lines: Line[] = wholeRequest(item, width, theme, tickedIn(ticks, item));
  const page = Math.max(0, over.height - 2);
  const last = Math.max(0, lines.length - page);
  return { width, lines, page, last, at: Math.max(0, Math.min(scroll, last)) };
}

const REQUEST: Handle<Request> = overlay({
  keys: "request",
  offers(state, request, action) {
    if (action === "down") return measure(state, request, layOut(state).body).last > 0;
    if (action === "choice_1") return !!request.item.dialog?.choices.length;
    return action !== "send_ticked" || !!request.item.dialog?.multiple;
  },
  settle(state, { item }) {
    const now = state.agents.get(item.id);
    if (now === item) return null;
    if (!now || (item.dialog && !now.dialog))
      return showMessage(REQUEST.close(state), `${item.name} no longer asks that.`, "warning");
    const isSame = itemKey(now) === itemKey(item);
    // A resized pane wraps the same request anew, and may show more of it.
    const words = ({ dialog }: Agent): string => (dialog?.text ?? "").replace(/\s+/g, "");
    const afresh = isSame && words(now) === words(item) ? {} : { changedAt: state.now, scroll: 0, read: false };
    return [REQUEST.change(state, { item: now, ...afresh })];
  },
  onAction(state, request, action) {
    const { item, onSent } = request;
    if (action === "close") return [REQUEST.close(state)];
    if (action === "open") return attach(REQUEST.close(state), { agent: item.id }, "attach");
    const { at, last, page } = measure(state, request, layOut(asDrawn(state)).body);
    const read = page > 0 && (request.read || at === last);
    if (!isAnswerKey(action)) return [REQUEST.change(state, { scroll: moved(action, at, page, last) ?? at, read })];
    return onAnswerKey(state, action, {
      ...request,
      ticks: request.ticks,
      onSent: (later) => onSent(REQUEST.close(later)),
      onTicked: (later, ticks) => REQUEST.change(later, { ticks, read }),
      showRest: (later) => (read ? null : [REQUEST.change(later, { scroll: at + page, changedAt: later.now })]),
    });
  },
  draw(scene, request, over) {
    const { width, lines, page, last, at } = measure(scene.state, request, over);
    const area = drawDialog(scene, over, {
      title: `${request.item.name} asks`,
      width,
      lines: lines.slice(at, at + page),
      note: at < last ? `${plural(last - at, "more line")} ↓` : "",
    });
    scene.mouseAreas.push({
      area,
      wheel: (state, step) => [REQUEST.change(state, { scroll: at + step * WHEEL_ROWS })],
    });
  },
});

/** `byAnswerKey`: the key that opened it may be repeated, and must not answer what has not been read. */
export function showRequest(state: Dashboard, item: Agent, aftermath: Aftermath, byAnswerKey: boolean): Step {
  const { onSent, onRefused } = aftermath;
  const changedAt = byAnswerKey ? state.now : 0;
  const opened = REQUEST.open(state, { item, onSent, onRefused, changedAt, scroll: 0, read: false });
  return byAnswerKey ? showMessage(opened, "Nothing was sent yet. Read this, then answer.") : [opened];
}
