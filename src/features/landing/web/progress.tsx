// How a landing is going, and the comments on its pull request. They are plain text: no link or picture in one is followed.
import { ArrowUpToLine, Send } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../model/words.ts";
import { sanitiseLines } from "../../../terminal/text.ts";
import { capital } from "../../../web/browser/state/agents.ts";
import { canAct, isReadOnly } from "../../../web/browser/state/link.ts";
import { useQuery } from "../../../web/browser/state/query.ts";
import { operate } from "../../../web/browser/state/receipts.ts";
import { Button, Loaded, Note, Output, Switch } from "../../../web/browser/ui/parts.tsx";
import { Sheet } from "../../../web/browser/ui/sheet.tsx";
import { commentPlace } from "../model/ci.ts";
import { landingWords, queuedWords, UNTRUSTED } from "../model/shown.ts";
import { hasEnded, type Landing } from "../model/types.ts";

function Progress({ landing, onClose }: { landing: Landing; onClose(): void }): VNode {
  const { id, name, state, pull_request } = landing;
  const [ticked, setTicked] = useState<string[]>([]);
  const comments = pull_request?.comments ?? [];
  const ids = comments.flatMap((one) => (!one.sent && ticked.includes(one.id) ? one.id : []));
  const what = plural(ids.length, "comment");
  const send = (): Promise<void> =>
    operate({
      ...{ doing: `Sending ${what}`, done: () => `${what} will go to the agent of ${name}.` },
      method: "radar.land.send_comments",
      params: { name: id, ids },
    }).then(onClose);
  const cancel = (): Promise<void> =>
    operate({
      doing: `Cancelling the landing of ${name}`,
      method: "radar.landing.cancel",
      params: { name: id },
      done: (result) => queuedWords(result.landing),
    }).then(onClose);
  return (
    <>
      <Note tone={state === "failed" ? "bad" : state === "landed" ? "good" : "busy"}>
        {capital(landingWords(landing))}
      </Note>
      {pull_request?.url && (
        <a class="button" href={pull_request.url} target="_blank" rel="noreferrer">
          Open the pull request
        </a>
      )}
      {comments.map((comment) => (
        <div key={comment.id}>
          <Switch
            label={commentPlace(comment)}
            help={comment.sent ? "Sent to the agent." : UNTRUSTED}
            checked={comment.sent || ids.includes(comment.id)}
            disabled={comment.sent || !canAct.value || hasEnded(landing)}
            onChange={(on) => setTicked(on ? [...ids, comment.id] : ids.filter((one) => one !== comment.id))}
          />
          <p class="asked exact">{comment.text}</p>
        </div>
      ))}
      {!hasEnded(landing) && !isReadOnly.value && (
        <div class="buttons even">
          <Button look="bad" disabled={!canAct.value} onPress={cancel}>
            Stop the landing
          </Button>
          {ids.length > 0 && (
            <Button look="primary" Icon={Send} disabled={!canAct.value} onPress={send}>
              Send {what}
            </Button>
          )}
        </div>
      )}
    </>
  );
}

export function ShowProgress({ name, version }: { name: string; version: unknown }): VNode {
  const [open, setOpen] = useState(false);
  const query = useQuery("radar.landing.get", open ? { name } : null, version);
  const close = (): void => setOpen(false);
  return (
    <>
      <Button Icon={ArrowUpToLine} onPress={() => setOpen(true)}>
        See the landing
      </Button>
      {open && (
        <Sheet title={`Landing ${query.data?.landing.name ?? ""}`} onClose={close}>
          <Loaded query={query}>
            {({ landing, results }) => (
              <>
                <Progress landing={landing} onClose={close} />
                {results
                  .filter(({ outcome }) => outcome !== "passed")
                  .map(({ command, output }) => (
                    <Output key={command}>{sanitiseLines(`$ ${command}\n${output}`).trimEnd()}</Output>
                  ))}
              </>
            )}
          </Loaded>
        </Sheet>
      )}
    </>
  );
}
