// Copies text to the clipboard of the terminal that the user sits at, which may be on another machine.
import { plural } from "../model/words.ts";
import { sanitiseLines } from "../terminal/text.ts";
import { showMessage } from "./requests.ts";
import type { Dashboard, Step } from "./state.ts";

/** Its sequence is then under 100,000 bytes, past which some terminals drop it without a word. */
export const MAX_COPY_BYTES = 74_000;

/** What is copied is what was shown: a control character could end a paste, and have the rest run. */
export function copy(state: Dashboard, outside: string, what: string): Step {
  const text = sanitiseLines(outside);
  const bytes = Buffer.byteLength(text);
  if (bytes === 0) return showMessage(state, `Nothing was copied: ${what} is empty.`, "warning");
  if (bytes > MAX_COPY_BYTES)
    return showMessage(
      state,
      `Nothing was copied: ${what} has ${bytes} bytes, and terminals take up to ${MAX_COPY_BYTES}.`,
      "warning",
    );
  // A terminal never says whether it took it.
  const said = `Sent ${what} to the clipboard: ${plural(text.split("\n").length, "line")}.`;
  return [
    state,
    {
      type: "copy",
      text,
      onDone: (later) => showMessage(later, said),
      onFailed: (later, { message }) => showMessage(later, message, "warning"),
    },
  ];
}
