import { codeOf, messageOf } from "../model/errors.ts";
import type { State } from "../model/state.ts";
import type { Delivery, Wait } from "../protocol/views.ts";
import { sanitise } from "../terminal/text.ts";
import {
  AGENT,
  type Command,
  type CommandResult,
  type Context,
  command,
  flag,
  option,
  optionalArgument,
  REQUEST_ID,
  repeated,
  request,
  rest,
  usageError,
} from "./command.ts";
import { agentLine } from "./format/agent.ts";
import { readUserText } from "./user-text.ts";
import { awaitAgent, deadlineAfter, TIMEOUT, UNTIL, waitFailed, waitText } from "./waiting.ts";

/** Well over the limit of a prompt, so that the daemon is the one to refuse, with a receipt. */
export const MAX_PROMPT_FILE_BYTES = 2 << 20;

export const AS_COMMAND = flag("allow text that the agent runs as its own command (a leading / or !)");

export interface Sent {
  delivery: Delivery;
  wait?: Wait;
}

export function deliveryFailed({ status }: Delivery): boolean {
  return status === "refused" || status === "unconfirmed" || status === "cancelled";
}

export function deliveryText({ agent, status, message, id }: Delivery): string {
  const held = status === "queued" ? ` Withdraw it with: radar op cancel ${id}` : "";
  return sanitise(`${agent}: ${status}.${message ? ` ${message}` : ""}${held}`);
}

/** Follows the turn that a prompt starts, and brings its receipt up to date. */
export async function followDelivery(
  context: Context,
  agent: string,
  delivery: Delivery,
  until: State[] | undefined,
  deadline: number | undefined,
): Promise<Sent> {
  if (deliveryFailed(delivery)) return { delivery };
  const waited = await awaitAgent(context, { agent, until, deadline, delivery: delivery.id });
  return { delivery: waited.delivery ?? delivery, wait: waited.wait };
}

export function describeSent({ delivery, wait }: Sent, until: State[] | undefined): Omit<CommandResult, "json"> {
  return {
    text: [deliveryText(delivery), ...(wait ? [waitText(delivery.agent, wait)] : [])].join("\n"),
    failed: deliveryFailed(delivery) || (wait !== undefined && waitFailed(wait, until)),
  };
}

const prompt = command({
  name: "agent prompt",
  summary: "Send a prompt, and print a receipt that says whether it arrived",
  example: "fix-login 'Now add a test' --wait",
  access: "act",
  action: "prompt",
  input: {
    agent: optionalArgument("NAME", AGENT.summary),
    text: optionalArgument("TEXT", "the prompt"),
    file: option("FILE", "read the prompt from a file; - is standard input"),
    to: repeated("NAME", "send it to each of these agents, in place of NAME"),
    ifBusy: option("MODE", "what to do if the agent is busy (default: queue)", ["queue", "refuse", "steer"]),
    asCommand: AS_COMMAND,
    wait: flag("wait for the turn that it starts"),
    until: UNTIL,
    timeout: TIMEOUT,
    requestId: REQUEST_ID,
  },
  async run(input, context) {
    const { to, file, until, requestId } = input;
    const [name, typed, extra] = to ? [undefined, input.agent, input.text] : [input.agent, input.text];
    if (!to && name === undefined) throw usageError("Name an agent, or give --to.");
    if (extra !== undefined) throw usageError("With --to, give only the text, in quotes.");
    if ((typed === undefined) === (file === undefined))
      throw usageError("Give the prompt as TEXT or with --file, and not both.");
    if (!input.wait && (until || input.timeout !== undefined))
      throw usageError("--until and --timeout go with --wait.");
    const text = typed ?? (await readUserText(file ?? "", MAX_PROMPT_FILE_BYTES));
    const deadline = deadlineAfter(input.timeout);

    const submit = async (agent: string, id: string | undefined): Promise<Delivery> => {
      const params = { agent, text, if_busy: input.ifBusy, as_command: input.asCommand };
      return (await context.daemon.call("radar.agent.prompt", params, id)).delivery;
    };
    const follow = async (agent: string, delivery: Delivery): Promise<Sent> =>
      input.wait ? followDelivery(context, agent, delivery, until, deadline) : { delivery };
    if (!to) {
      const sent = await follow(name ?? "", await submit(name ?? "", requestId));
      return { json: input.wait ? { wait: null, ...sent } : sent, ...describeSent(sent, until) };
    }

    const { agents } = await context.daemon.call("radar.snapshot", {});
    const idOf = (given: string): string => agents.find((agent) => agent.name === given)?.id ?? given;
    const targets = to.filter((given, index) => to.findIndex((other) => idOf(other) === idOf(given)) === index);
    // One agent's failure is its own receipt, and keeps the prompt from no other.
    const submitTo = (agent: string, id: string | undefined): Promise<Delivery> =>
      submit(agent, id).catch((error) => {
        const reason = { not_found: "not-found", host_unavailable: "host-unavailable" }[codeOf(error) ?? ""];
        if (!reason) throw error;
        return { id: id ?? "", status: "refused", reason, message: messageOf(error), agent, turn: null };
      });
    // The first takes the request id itself, so that a reuse of it is caught before anything else is sent.
    const first = requestId ? await submitTo(targets[0] ?? "", requestId) : null;
    const all = await Promise.all(
      targets.map(async (agent, index) =>
        follow(agent, (index === 0 && first) || (await submitTo(agent, requestId && `${requestId}.${agent}`))),
      ),
    );
    const described = all.map((sent) => describeSent(sent, until));
    const deliveries = all.map(({ delivery, wait }) => ({ ...delivery, ...(input.wait && { wait: wait ?? null }) }));
    return {
      json: { deliveries },
      text: described.map((one) => one.text).join("\n"),
      failed: described.some((one) => one.failed),
    };
  },
});

const wait = command({
  name: "agent wait",
  summary: "Wait until an agent reaches a state",
  example: "fix-login --until blocked --timeout 60000",
  access: "read",
  input: { agent: AGENT, until: UNTIL, timeout: TIMEOUT },
  async run({ agent, until, timeout }, context) {
    const deadline = deadlineAfter(timeout);
    // By id, so that the wait follows a rename.
    const { id, name } = (await context.daemon.call("radar.agent.get", { agent })).agent;
    const { wait } = await awaitAgent(context, { agent: id, until, deadline });
    return { json: { wait }, text: waitText(name, wait), failed: waitFailed(wait, until) };
  },
});

const answer = command({
  name: "agent answer",
  summary: "Answer the dialog that is on an agent's screen now",
  example: "fix-login yes",
  access: "act",
  input: {
    agent: AGENT,
    choice: rest("CHOICE", "its number, its label, yes or no; several, where a question takes several"),
    text: option("TEXT", "your own words, for a question or with a denial"),
    dialog: option("ID", "refuse unless this is still the dialog on screen"),
    requestId: REQUEST_ID,
  },
  async run({ requestId, choice: given, ...params }, { daemon }) {
    const named = given.length > 0 ? { choice: given.join(",") } : {};
    const json = await daemon.call("radar.agent.answer", { ...params, ...named }, requestId);
    const { choice } = json.answer;
    return { json, text: sanitise(`${choice === null ? "Declined" : `Chose "${choice}"`}. ${agentLine(json.agent)}`) };
  },
});

const interrupt = command({
  name: "agent interrupt",
  summary: "Interrupt an agent's turn with its own key",
  example: "fix-login",
  access: "act",
  input: { agent: AGENT, requestId: REQUEST_ID },
  run: request("radar.agent.interrupt", ({ agent }) => agentLine(agent)),
});

const sendKeys = command({
  name: "agent send-keys",
  summary: "Send raw keys to an agent, with no check of its state",
  example: "fix-login Escape",
  access: "act",
  input: {
    agent: AGENT,
    keys: rest("KEY", "a character, or a name such as Enter, Escape, Up or ctrl+c"),
    requestId: REQUEST_ID,
  },
  async run({ agent, keys, requestId }, { daemon }) {
    if (keys.length === 0) throw usageError("Give at least one KEY.");
    return { json: await daemon.call("radar.agent.send_keys", { agent, keys }, requestId), text: "" };
  },
});

export const PROMPTING: Command[] = [prompt, wait, answer, interrupt, sendKeys];
