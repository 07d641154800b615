import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KINDS } from "../../src/agents/kinds.ts";
import { OTHER_KINDS } from "../../src/agents/others/index.ts";

const setUpOf = (name) => new URL(`../agents/rig/kinds/${name}.sh`, import.meta.url);

test.each(KINDS.filter((kind) => !OTHER_KINDS.includes(kind)))(
  "$name says that it was tested with the versions that the rig installs",
  ({ name, tested, oldest }) => {
    const setUp = existsSync(setUpOf(name)) ? readFileSync(setUpOf(name), "utf8") : "";
    const pin = /^pin=.*[@=](\S+)$/m.exec(setUp)?.[1];
    expect({ tested, oldest }).toEqual({ tested: pin, oldest: /^oldest=(\S+)$/m.exec(setUp)?.[1] ?? pin });
  },
);
