// The prompt box, and the prompts that wait their turn.
import { ArrowUp, Clock, Image, ImagePlus, LoaderCircle, Square, X } from "lucide-preact";
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { isCommand } from "../../../model/prompt.ts";
import type { Agent } from "../../../protocol/views.ts";
import { MAX_PICTURE_BYTES, PICTURE_TYPES } from "../../contract.ts";
import { canReach, interrupt } from "../state/agents.ts";
import { ago } from "../state/clock.ts";
import { post } from "../state/http.ts";
import { givenBack, kept } from "../state/kept.ts";
import { requestId } from "../state/link.ts";
import { useQuery } from "../state/query.ts";
import { deliveryOutcome, followDelivery, isTaken, operate, tellError } from "../state/receipts.ts";
import { Button } from "../ui/parts.tsx";
import { Confirm } from "../ui/sheet.tsx";
import { TextBox } from "../ui/text-box.tsx";

interface Draft {
  text: string;
  /** Paths on the agent's machine. */
  pictures: string[];
  /** The last try, while nobody knows what came of it. The same prompt goes under the same id, and so goes in once. */
  tried?: { id: string; prompt: string } | undefined;
}

const NO_DRAFT: Draft = { text: "", pictures: [] };
const thumbnails = new Map<string, string>();
/** The daemon does not give a waiting prompt's text back, so only those sent from this page show theirs. */
const queuedTexts = new Map<string, string>();

const promptOf = ({ text, pictures }: Draft): string =>
  [text.trim(), ...pictures.map((path) => `Attached picture: ${path}`)].filter(Boolean).join("\n\n");

export function Queue({ agent }: { agent: Agent }): VNode | null {
  const params = agent.queued > 0 ? { agent: agent.id, unfinished: true } : null;
  const { data } = useQuery("radar.op.list", params, `${agent.queued} ${agent.turn}`);
  const waiting = data?.operations.filter(({ delivery }) => delivery?.status === "queued") ?? [];
  if (waiting.length === 0) return null;
  const cancel = (id: string): Promise<unknown> =>
    operate({ doing: "Cancelling", method: "radar.op.cancel", params: { id }, done: () => "Cancelled the prompt." });
  return (
    <ul class="queue" aria-label="Queued prompts">
      {waiting.map(({ id, asked_by, requested_at }) => (
        <li key={id}>
          <Clock />
          <span>{queuedTexts.get(id) ?? `A prompt${asked_by?.name ? ` from ${asked_by.name}` : ""}`}</span>
          <small>queued {ago(requested_at)}</small>
          <Button look="ghost" Icon={X} label="Cancel prompt" disabled={!canReach(agent)} onPress={() => cancel(id)} />
        </li>
      ))}
    </ul>
  );
}

export function Composer({ agent }: { agent: Agent }): VNode | null {
  const draft = kept(`draft ${agent.id}`, NO_DRAFT);
  const picker = useRef<HTMLInputElement>(null);
  const [uploads, setUploads] = useState(0);
  const [asking, setAsking] = useState(false);
  const [sending, setSending] = useState(false);
  const change = (part: Partial<Draft>): void => {
    draft.value = { ...draft.value, ...part };
  };
  const prompt = promptOf(draft.value);
  const canSend = prompt !== "" && uploads === 0 && !sending && canReach(agent);
  // A picture is stored on this machine, where another host's agent cannot read it.
  const takesPictures = agent.host === "local";

  async function send(asCommand: boolean): Promise<void> {
    const { tried } = draft.value;
    const id = tried?.prompt === prompt ? tried.id : requestId();
    change({ tried: { id, prompt } });
    queuedTexts.set(id, prompt);
    const onRefused = (): void => change({ tried: undefined });
    const onFound = (): void => {
      if (promptOf(draft.value) === prompt) draft.value = NO_DRAFT;
    };
    setSending(true);
    const result = await operate({
      ...{ id, onRefused, onFound, doing: `Sending to ${agent.name}` },
      method: "radar.agent.prompt",
      params: { agent: agent.id, text: prompt, ...(asCommand && { as_command: true }) },
      done: ({ delivery }) => deliveryOutcome("your prompt", delivery),
    });
    setSending(false);
    if (!result) return;
    followDelivery("your prompt", agent.id, result.delivery, () =>
      change({ text: givenBack(prompt, draft.value.text) }),
    );
    if (isTaken(result.delivery)) onFound();
    else onRefused();
  }

  function submit(): Promise<void> | void {
    if (canSend) return isCommand(prompt) ? setAsking(true) : send(false);
  }

  async function attach(file: File): Promise<void> {
    if (!PICTURE_TYPES.includes(file.type)) return tellError(`${file.name} is not a PNG, JPEG, GIF or WebP picture.`);
    if (file.size > MAX_PICTURE_BYTES) return tellError(`${file.name} is over ${MAX_PICTURE_BYTES >> 20} MiB.`);
    setUploads((count) => count + 1);
    try {
      const { path } = await post("/api/picture", file);
      thumbnails.set(path, URL.createObjectURL(file));
      change({ pictures: [...new Set([...draft.value.pictures, path])] });
    } catch (error) {
      tellError(error);
    }
    setUploads((count) => count - 1);
  }

  // It gives its room to a dialog, but is not pulled away from someone who is writing.
  if (agent.dialog && prompt === "") return null;
  const { text, pictures } = draft.value;
  const remove = (path: string): void => change({ pictures: pictures.filter((one) => one !== path) });
  return (
    <div class="composer">
      {pictures.length + uploads > 0 && (
        <ul class="pictures" aria-label="Attached pictures">
          {pictures.map((path) => (
            <li key={path}>
              {thumbnails.has(path) ? <img src={thumbnails.get(path)} alt="Attached" /> : <Image />}
              <Button Icon={X} label="Remove picture" onPress={() => remove(path)} />
            </li>
          ))}
          {uploads > 0 && (
            <li aria-label="Uploading">
              <LoaderCircle class="spin" />
            </li>
          )}
        </ul>
      )}
      <div class="composer-row">
        <input
          type="file"
          hidden
          multiple
          ref={picker}
          accept={PICTURE_TYPES.join()}
          onChange={({ currentTarget: input }) => {
            for (const file of input.files ?? []) attach(file);
            input.value = "";
          }}
        />
        {takesPictures && (
          <Button
            look="ghost"
            Icon={ImagePlus}
            label="Attach a picture"
            disabled={!canReach(agent)}
            onPress={() => picker.current?.click()}
          />
        )}
        <TextBox
          label="Prompt"
          placeholder={agent.state === "working" || agent.state === "blocked" ? "Queue a prompt" : "Send a prompt"}
          value={text}
          onChange={(typed) => change({ text: typed })}
          onSubmit={submit}
          onPaste={({ clipboardData }) => takesPictures && [...(clipboardData?.files ?? [])].forEach(attach)}
        />
        {agent.state === "working" && (
          <Button
            look="round interrupt"
            Icon={Square}
            label="Interrupt"
            disabled={!canReach(agent)}
            onPress={() => interrupt(agent)}
          />
        )}
        <Button look="primary round" Icon={ArrowUp} label="Send" disabled={!canSend} onPress={submit} />
      </div>
      {asking && (
        <Confirm title="Send as a command?" verb="Send" onClose={() => setAsking(false)} onConfirm={() => send(true)}>
          <p class="quoted">{prompt}</p>
          <p>{agent.name} will run this as a command of its own.</p>
        </Confirm>
      )}
    </div>
  );
}
