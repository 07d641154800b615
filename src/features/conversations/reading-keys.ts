import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    reading: typeof READING_KEYS;
  }
}

const READ = bind("conversation", "t", "Read its conversation");

export const READING_KEYS = {
  bindings: {
    tree: [READ, bind("recap", "=", "Recap: what each agent did")],
    switcher: [{ ...READ, hint: "read" }],
    conversation: [
      bind("next_match", "n", "Next match, further back", "older"),
      bind("previous_match", "N", "Previous match", "newer"),
      bind("search", "/", "Search all of it", "search"),
      bind("toggle", "enter", "Unfold or fold the call", "unfold"),
      bind("copy", "y", "Copy the answer", "copy"),
      bind("copy_code", "Y", "Copy a code block", "code"),
      bind("zoom", "z", "Use the whole screen", "zoom"),
      bind("previous_prompt", "{", "Previous prompt", "prompt"),
      bind("next_prompt", "}", "Next prompt"),
      bind("previous_call", "<", "Previous tool call", "call"),
      bind("next_call", ">,space", "Next tool call"),
      bind("subagent", "o", "Open the call's subagent", "subagent"),
      bind("help", "?", "Help", "help"),
      bind("close", "escape", "End the search, or go back", "back"),
    ],
    recap: [
      bind("down", "j,down", "Next agent"),
      bind("up", "k,up", "Previous agent"),
      bind("conversation", "enter,t", "Read its conversation", "read"),
      bind("select", "o", "Go to it in the tree", "go to"),
      bind("longer", "right,tab", "A longer time", "period"),
      bind("shorter", "left,shift-tab", "A shorter time"),
      bind("page_down", "pagedown,space", "Scroll down", "scroll"),
      bind("page_up", "pageup", "Scroll up"),
      bind("refresh", "r", "Read it again", "refresh"),
      bind("help", "?", "Help", "help"),
      bind("close", "escape,q,=", "Close", "close"),
    ],
  },
};
