// What to hide in text that is about to leave the machine, beyond the secrets that Radar was told of.
import type { Secrets } from "./censor.ts";

const SECRET_NAME = /PASSW|SECRET|TOKEN|CREDENTIAL|(^|_)(API_?KEY|KEY|PASS|PAT|AUTH)(_|$)/i;
/** A shorter value, or a path, is a setting about a secret. */
const SECRET_VALUE = /^(?!\/)\S{8}/;
/** Keys that announce themselves: of the model providers, GitHub, GitLab, Slack, npm, AWS and Google, and a JWT. */
const KNOWN_KEY =
  /\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|AKIA|ASIA|AIza|eyJ)[\w.-]{16,}|(?<=\bBearer )[\w.~+/=-]{16,}|(?<=:\/\/[^\s:/@]{1,64}:)[^\s/@]{4,256}(?=@)/g;

/** The values of an agent's variables that are named as secrets, and what looks like a key in `text`. */
export function likelySecrets(env: Record<string, string>, text: string): Secrets {
  return [
    ...Object.entries(env).filter(([name, value]) => SECRET_NAME.test(name) && SECRET_VALUE.test(value)),
    ...Array.from(text.matchAll(KNOWN_KEY), ([key]): [string, string] => ["SECRET", key]),
  ];
}
