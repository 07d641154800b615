// The only view that a device has until it is paired.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../../model/errors.ts";
import { post } from "../state/http.ts";
import { connect } from "../state/link.ts";
import { isIosTab } from "../state/push.ts";
import { writeToken } from "../state/token.ts";
import { Note } from "../ui/parts.tsx";

const DEVICES = ["iPhone", "iPad", "Android", "Mac", "Windows", "Linux"];
const guessName = (): string => DEVICES.find((name) => navigator.userAgent.includes(name)) ?? "Browser";

export function Pair(): VNode {
  const [code, setCode] = useState("");
  const [name, setName] = useState(guessName);
  const [problem, setProblem] = useState("");
  const [isLinked, setLinked] = useState(false);
  const [busy, setBusy] = useState(false);
  useEffect(() => {
    // The code leaves the address at once, so that it is in no history or bookmark.
    const takeCode = (): void => {
      if (location.pathname !== "/pair" || !location.hash) return;
      setCode(location.hash.slice(1));
      setLinked(true);
      history.replaceState(history.state, "", "/pair");
    };
    takeCode();
    addEventListener("hashchange", takeCode);
    return () => removeEventListener("hashchange", takeCode);
  }, []);

  async function pair(event: Event): Promise<void> {
    event.preventDefault();
    setBusy(true);
    try {
      await writeToken((await post("/api/pair", { code: code.trim(), name: name.trim() })).token);
      navigator.storage?.persist?.().catch(() => {});
      await connect();
    } catch (error) {
      setProblem(messageOf(error));
    }
    setBusy(false);
  }

  return (
    <main class="welcome">
      <form onSubmit={pair}>
        <img src="/icon.svg" alt="" width={64} height={64} />
        <h1>Pair with Radar</h1>
        {isLinked && !problem ? (
          <p>Your link brought the code. Name this device, and pair it.</p>
        ) : (
          <p>
            Run <code>radar web pair</code> on your computer, then open its link or type its code here.
          </p>
        )}
        {isIosTab() && (
          <Note>For notifications, first choose Share, then Add to Home Screen, and type the code in that app.</Note>
        )}
        <label class="field">
          <span>Pairing code</span>
          <input
            type="text"
            class="code"
            required
            autocomplete="one-time-code"
            autocapitalize="characters"
            spellcheck={false}
            value={code}
            onInput={(event) => setCode(event.currentTarget.value)}
          />
        </label>
        <label class="field">
          <span>Name of this device</span>
          <input
            type="text"
            required
            maxLength={40}
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
        </label>
        <div role="alert">{problem && <Note tone="bad">{problem}</Note>}</div>
        <button type="submit" class="button primary large" disabled={busy}>
          Pair this device
        </button>
      </form>
    </main>
  );
}
