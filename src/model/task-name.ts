// A name for an agent and its branch, from the task that it was given.

const MAX_WORDS = 4;
const MAX_LENGTH = 24;
/** Of a script that puts no spaces between words. Most take two columns for each character. */
const MAX_UNSPACED = 12;
const LOOKED_AT = 2000;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const FILLER = new Set(
  `a an the please can could would will you i id we me my our us lets let want need like to of in on at for from with by
  and or so that this these those it its is are be was were there some just also then hey hi ok okay`.split(/\s+/),
);

/** A branch gets pushed, so what looks like an address, a key or a password stays out of it. */
function isPrivate(word: string, before = ""): boolean {
  if (/:\/\/|\w@\w|\w=\S/.test(word) || /^(password|passphrase|secret|token|key)[:=]$/.test(before)) return true;
  return /[\w+/-]{16,}/.exec(word)?.some((run) => /\d/.test(run) && !run.includes("/")) ?? false;
}

const clipped = (word: string): string => [...word].slice(0, UNSPACED.test(word) ? MAX_UNSPACED : MAX_LENGTH).join("");

/** `fix-flaky-login-test`. It is valid for an agent, a branch and a folder. Null if the prompt holds no word. */
export function nameFromPrompt(prompt: string): string | null {
  const spaced = prompt
    .trimStart()
    .slice(0, LOOKED_AT)
    .toLowerCase()
    .replace(/[\p{Default_Ignorable_Code_Point}\p{Me}'’]/gu, "")
    .normalize("NFC")
    .split(/\s+/);
  const words = spaced
    .filter((word, at) => !isPrivate(word, spaced[at - 1]))
    .flatMap((word) => word.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []);
  const telling = words.filter((word) => !FILLER.has(word));
  const [first, ...more] = (telling.length > 0 ? telling : words).slice(0, MAX_WORDS).map(clipped);
  if (first === undefined) return null;
  let name = first;
  for (const word of more) {
    const longer = `${name}-${word}`;
    if ([...longer].length > (UNSPACED.test(longer) ? MAX_UNSPACED + 4 : MAX_LENGTH)) break;
    name = longer;
  }
  return name;
}

/** What a launch names its agent after. The kind tells apart those that were given one task. */
export function nameHint(kind: string, prompt = "", from?: "prompt" | "prompt+kind"): string {
  const task = from && nameFromPrompt(prompt);
  return task ? (from === "prompt" ? task : `${task}-${kind}`) : kind;
}
