// An agent's dialog: the whole request, and its choices as buttons.
import { Check, MessageSquareText, ShieldAlert } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type ChoiceSort, choiceNumber, sortChoices } from "../../../model/answer.ts";
import type { BlockReason } from "../../../model/state.ts";
import type { Agent, Dialog } from "../../../protocol/views.ts";
import { sanitiseLines } from "../../../terminal/text.ts";
import { canReach } from "../state/agents.ts";
import { isReadOnly } from "../state/link.ts";
import { deliveryOutcome, followDelivery, isTaken, operate } from "../state/receipts.ts";
import { Button, Note } from "../ui/parts.tsx";
import { useSettled } from "../ui/settled.ts";
import { Confirm } from "../ui/sheet.tsx";
import { TextBox } from "../ui/text-box.tsx";

interface Option {
  label: string;
  number: string;
  sort: ChoiceSort;
}

interface RequestProps {
  agent: Agent;
  dialog: Dialog;
  /** Stands for whatever decides where on the page it is. */
  place?: string;
}

const LOOKS: Partial<Record<ChoiceSort, string>> = { once: "primary", plain: "option" };
/** Agents end a label with the key that stands for it. */
const withoutKey = (label: string): string => label.replace(/ \((?:\w|esc|shift\+tab)\)$/, "");

function Answerable({ agent, dialog, place = "" }: RequestProps): VNode {
  const [ticked, setTicked] = useState<readonly Option[]>([]);
  const [words, setWords] = useState<string | null>(null);
  const [wider, setWider] = useState<Option | null>(null);
  const [sent, setSent] = useState(false);
  // The note of being offline goes as the page comes back, which moves everything.
  const disabled = !useSettled(`${place} ${canReach(agent)}`) || sent || !canReach(agent);

  const sorts = sortChoices(dialog.choices, agent.reason as BlockReason | null);
  const options = dialog.choices.map(
    (label, index): Option => ({
      label: withoutKey(sanitiseLines(label)),
      number: String(choiceNumber(dialog, index)),
      sort: sorts[index] ?? "wider",
    }),
  );
  const having = (...wanted: ChoiceSort[]): Option[] =>
    wanted.flatMap((sort) => options.filter((option) => option.sort === sort));
  const isQuestion = agent.reason === "question";
  const takesWords = dialog.multiple ? having("words").length > 0 : isQuestion || agent.reason === "permission";
  const text = words?.trim() || undefined;

  async function answer(choice: string | undefined, said: string, withText?: string): Promise<void> {
    if (disabled) return;
    setSent(true);
    const result = await operate({
      doing: `Answering ${agent.name}`,
      method: "radar.agent.answer",
      params: { agent: agent.id, dialog: dialog.id, choice, text: withText },
      done: ({ delivery }) =>
        delivery && !isTaken(delivery) ? deliveryOutcome("your words", delivery) : `Answered ${agent.name}: ${said}`,
    });
    if (result?.delivery) followDelivery("your words", agent.id, result.delivery);
    setSent(false);
  }

  function sendWords(): Promise<void> | undefined {
    if (!text && ticked.length === 0) return;
    const said = isQuestion ? [...ticked.map(({ label }) => label), ...(text ? [text] : [])].join(", ") : "No";
    return answer(ticked.map(({ number }) => number).join(",") || undefined, said, text);
  }

  const tick = (option: Option): VNode => {
    const others = ticked.filter(({ number }) => number !== option.number);
    const checked = others.length < ticked.length;
    return (
      <label key={option.number} class="button option">
        <input
          type="checkbox"
          checked={checked}
          disabled={disabled}
          onChange={() => setTicked(checked ? others : [...others, option])}
        />
        {option.label}
      </label>
    );
  };
  const button = ({ label, number, sort }: Option): VNode => (
    <Button
      key={number}
      look={LOOKS[sort]}
      Icon={sort === "once" ? Check : undefined}
      disabled={disabled}
      onPress={() => answer(number, label)}
    >
      {label}
    </Button>
  );
  const dismissal = having("refusal").length === 0 && (
    <Button look="ghost" disabled={disabled} onPress={() => answer("cancel", "dismissed")}>
      {agent.reason === "permission" ? "Deny" : "Cancel the dialog"}
    </Button>
  );

  return (
    <div class="request">
      <div class={`asked ${isQuestion ? "" : "exact"}`}>
        {sanitiseLines(dialog.text || agent.detail || "")
          .split("\n\n")
          .map((part, index) => (
            <p key={index} class={agent.detail?.endsWith(`: ${part.trim()}`) ? "gist" : undefined}>
              {part}
            </p>
          ))}
      </div>
      {dialog.cut && <Note tone="warning">The agent does not show all of this request.</Note>}
      {dialog.multiple ? (
        <div class="options">{options.filter(({ sort }) => sort !== "words").map(tick)}</div>
      ) : (
        <div class={having("plain").length > 0 ? "options" : "buttons even"}>
          {having("plain", "refusal", "once").map(button)}
        </div>
      )}
      {words !== null && (
        <TextBox
          label={isQuestion ? "Your answer" : "What to do instead"}
          rows={2}
          focused
          value={words}
          onChange={setWords}
          onSubmit={sendWords}
        />
      )}
      {(dialog.multiple || words !== null) && (
        <Button look={isQuestion ? "primary" : ""} disabled={disabled || (!text && !ticked.length)} onPress={sendWords}>
          {isQuestion ? "Send answer" : "Deny and send"}
        </Button>
      )}
      {!dialog.multiple && having("wider").length > 0 && (
        <fieldset class="wider">
          <legend>Allows more than this once</legend>
          {having("wider").map((option) => (
            <Button key={option.number} Icon={ShieldAlert} disabled={disabled} onPress={() => setWider(option)}>
              {option.label}
            </Button>
          ))}
        </fieldset>
      )}
      {isReadOnly.value ? (
        <p class="hint">This device is read-only.</p>
      ) : (
        <div class="buttons spread">
          {takesWords && words === null && (
            <Button look="ghost" Icon={MessageSquareText} disabled={disabled} onPress={() => setWords("")}>
              {isQuestion ? "Answer in words" : "Deny and say why"}
            </Button>
          )}
          {dismissal}
        </div>
      )}
      {wider && (
        <Confirm
          title="Allow more than this once?"
          verb="Allow"
          disabled={disabled}
          onClose={() => setWider(null)}
          onConfirm={() => answer(wider.number, wider.label)}
        >
          <p class="quoted">{wider.label}</p>
          <p>{agent.name} may then go on without asking you again.</p>
        </Confirm>
      )}
    </div>
  );
}

/** Nothing that was ticked, typed or half confirmed for one dialog carries over to the next. */
export const Request = (props: RequestProps): VNode => <Answerable key={props.dialog.id} {...props} />;
