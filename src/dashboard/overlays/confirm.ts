import { contains } from "../../terminal/frame.ts";
import { type Line, lineWidth, span } from "../../terminal/spans.ts";
import { showOutcome, whyOffline } from "../requests.ts";
import type { Dashboard, Step } from "../state.ts";
import { dialogWidth, drawDialog, paragraph } from "../widgets/shapes.ts";
import { type Handle, overlay } from "./kind.ts";

export interface Question {
  title: string;
  /** The word on the button that goes ahead. */
  verb: string;
  story: string;
  losses?: readonly string[];
  /** It asks nothing of the daemon, and so goes ahead while that is away. */
  local?: boolean;
  /** It starts on that button, not on Cancel. */
  goAhead?: boolean;
  /** Checks the target, frozen when the user asked, against the fleet as it now is. */
  whyNotNow?(state: Dashboard): string | null;
  act(state: Dashboard): Step;
}

const MAX_LOSSES = 6;
const BUTTON_GAP = 2;

function press(current: Dashboard, question: Question, goAhead: boolean): Step {
  const state = CONFIRM.close(current);
  if (!goAhead) return [state];
  const refusal = (question.local ? null : whyOffline(state)) ?? question.whyNotNow?.(state);
  return refusal ? showOutcome(state, { tone: "warning", text: refusal }) : question.act(state);
}

const CONFIRM: Handle<Question & { goAhead: boolean }> = overlay({
  keys: "confirm",
  onAction(state, question, action) {
    if (action === "swap") return [CONFIRM.change(state, { goAhead: !question.goAhead })];
    return press(state, question, action === "press" && question.goAhead);
  },
  draw(scene, question, over) {
    const { theme, mouseAreas } = scene;
    const { title, verb, story, losses = [] } = question;
    const width = dialogWidth(over, 56);
    const listed =
      losses.length > MAX_LOSSES
        ? [...losses.slice(0, MAX_LOSSES - 1), `and ${losses.length - MAX_LOSSES + 1} more`]
        : losses;
    const lost: Line[] = listed.map((loss) => [span(`- ${loss}`, theme.warning)]);
    const told = [
      [],
      ...paragraph(story, width, 6),
      ...(lost.length > 0 ? [[], [span("May be lost:", theme.warning)], ...lost] : []),
      [],
    ];
    const button = (label: string, chosen: boolean): Line => [
      chosen ? span(`[ ${label} ]`, theme.badge) : span(`  ${label}  `),
    ];
    const [cancel, goAhead] = [button("Cancel", !question.goAhead), button(verb, question.goAhead)];
    const above = told.slice(0, Math.max(0, over.height - 3));
    const lines = [...above, [...cancel, span(" ".repeat(BUTTON_GAP)), ...goAhead], []];
    const inside = drawDialog(scene, over, { title, width, lines });
    for (const line of [cancel, goAhead]) {
      const x = line === cancel ? inside.x : inside.x + lineWidth(cancel) + BUTTON_GAP;
      const area = { x, y: inside.y + above.length, width: lineWidth(line), height: 1 };
      if (contains(inside, area)) mouseAreas.push({ area, click: (state) => press(state, question, line === goAhead) });
    }
  },
});

/** Asks, whatever the settings say. */
export const offer = (state: Dashboard, question: Question): Step => [
  CONFIRM.open(state, { ...question, goAhead: question.goAhead ?? false }),
];

/** Asks before something destructive, unless the settings say not to. */
export const confirm = (state: Dashboard, question: Question): Step =>
  state.config.tui.confirm ? offer(state, question) : question.act(state);

export const isAsking = (state: Dashboard, title: string): boolean => CONFIRM.read(state)?.title === title;
