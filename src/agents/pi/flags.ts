import type { FlagSpec } from "../arguments.ts";

export const FLAGS: FlagSpec = {
  switches:
    "-p --print -c --continue -r --resume --no-session --no-tools -nt --no-builtin-tools -nbt --no-extensions -ne --no-mcp --no-skills -ns --no-prompt-templates -np --no-themes --no-context-files -nc --verbose -a --approve -na --no-approve --offline",
  values:
    "--system-prompt --append-system-prompt --session --fork --session-dir --agent-dir -n --name -e --extension --skill --prompt-template --theme",
  once: "-c --continue -r --resume --session --session-id --fork",
};
