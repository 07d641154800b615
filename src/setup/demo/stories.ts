// The demo's two projects, and what its agents do there. All of it is made up.

export interface Chapter {
  /** An item of its plan. */
  plan: string;
  path: string;
  /** What it replaces in that file, and with what. With neither, it only reads the file. */
  edit?: [old: string, text: string];
}

export interface Story {
  prompt: string;
  title: string;
  chapters: Chapter[];
  chapterMs: number;
  /** A command that it asks leave to run, and never does run; or a question. */
  asks?: { command: string } | "question";
  answer: string;
}

const UNRELEASED = "## Unreleased\n\n";

export const PROJECTS = {
  shop: {
    "CHANGELOG.md": `# Changelog\n\n${UNRELEASED}- Carts survive a reload.\n`,
    "src/login.ts": `import { sessions } from "./sessions.ts";

export async function login(user: string, password: string) {
  const session = sessions.open(user, password);
  return { token: session.token };
}
`,
    "src/orders.ts": `export const routes = ["GET /orders", "POST /orders", "DELETE /orders/:id"];\n`,
    "src/cart.ts":
      "export const total = (prices: number[]) => prices.reduce((a, b) => a + b, 0);\nexport const oldTotal = total;\n",
    "src/price.ts": "export const cents = (price: number) => Math.round(price * 100);\nexport const toCents = cents;\n",
    "src/stock.ts": "export const inStock = (count: number) => count > 0;\nexport const available = inStock;\n",
  },
  ledger: {
    "README.md": "# Ledger\n\nImports bank statements.\n",
    "test/import.test.ts": `test("a statement is imported", async () => {
  startImport("march.csv");
  await sleep(100);
  expect(entries()).toHaveLength(31);
});
`,
  },
};

const ORDERS_PAGE = `# Orders

| Route              | Does                      |
| ------------------ | ------------------------- |
| GET /orders        | Lists your orders         |
| POST /orders       | Orders what the cart has  |
| DELETE /orders/:id | Cancels one, until packed |
`;

const unused = (file: string, name: string, original: string): Chapter => ({
  plan: `Clear ${file}.ts`,
  path: `src/${file}.ts`,
  edit: [`export const ${name} = ${original};\n`, ""],
});

interface Cast {
  project: keyof typeof PROJECTS;
  name: string;
  story?: Story;
}

/** The first and the third write the same line of the changelog, which is the conflict. */
export const CAST: Cast[] = [
  {
    project: "shop",
    name: "fix-login",
    story: {
      prompt: "Login sometimes returns no token. Fix it and release.",
      title: "Wait for the session at login",
      chapterMs: 500,
      chapters: [
        { plan: "Find the race", path: "src/login.ts" },
        {
          plan: "Wait for the session",
          path: "src/login.ts",
          edit: [
            "sessions.open(user, password);\n",
            'await sessions.open(user, password);\n  if (!session) throw new Error("Wrong name or password");\n',
          ],
        },
        { plan: "Note it", path: "CHANGELOG.md", edit: [UNRELEASED, `${UNRELEASED}- Login always returns a token.\n`] },
      ],
      asks: { command: "npm publish" },
      answer: "Login now waits for its session, so it always returns a token.",
    },
  },
  {
    project: "shop",
    name: "lint-sweep",
    story: {
      prompt: "Remove every export that nothing uses",
      title: "Remove unused exports",
      chapterMs: 45_000,
      chapters: [
        unused("cart", "oldTotal", "total"),
        unused("price", "toCents", "cents"),
        unused("stock", "available", "inStock"),
        { plan: "Check the rest", path: "src/orders.ts" },
      ],
      answer: "Removed three unused exports.",
    },
  },
  {
    project: "shop",
    name: "api-docs",
    story: {
      prompt: "Write a page about the orders API",
      title: "Document the orders API",
      chapterMs: 500,
      chapters: [
        { plan: "List the routes", path: "src/orders.ts" },
        { plan: "Write the page", path: "docs/orders.md", edit: ["", ORDERS_PAGE] },
        { plan: "Note it", path: "CHANGELOG.md", edit: [UNRELEASED, `${UNRELEASED}- The orders API has a page.\n`] },
      ],
      answer: "Documented the three order routes in `docs/orders.md`.",
    },
  },
  {
    project: "ledger",
    name: "pick-store",
    story: {
      prompt: "Set up storage for the ledger",
      title: "Choose the ledger's storage",
      chapterMs: 500,
      chapters: [{ plan: "See what is stored", path: "README.md" }],
      asks: "question",
      answer: "",
    },
  },
  {
    project: "ledger",
    name: "flaky-test",
    story: {
      prompt: "Find why the import test is flaky",
      title: "Stop the import test from racing",
      chapterMs: 8000,
      chapters: [
        { plan: "Read the test", path: "test/import.test.ts" },
        {
          plan: "Wait for the import",
          path: "test/import.test.ts",
          edit: ['startImport("march.csv");\n  await sleep(100);', 'await startImport("march.csv");'],
        },
      ],
      answer: "It slept for 100 ms. It now waits for the import itself.",
    },
  },
  { project: "ledger", name: "spare" },
];

/** For any prompt of the user's own, so that there is something to review and to finish. */
export function storyFor(prompt: string): Story {
  const known = CAST.find(({ story }) => story?.prompt === prompt)?.story;
  if (known) return known;
  const title = (prompt.trim().split("\n", 1)[0] ?? "").slice(0, 72);
  const path = `notes/${(title.toLowerCase().match(/[a-z0-9]+/g) ?? ["task"]).slice(0, 4).join("-")}.md`;
  return {
    ...{ prompt, title, chapterMs: 1500 },
    chapters: [{ plan: "Write the request down", path, edit: ["", `A scripted agent was asked:\n\n${prompt}\n`] }],
    answer: `I am scripted, so I only wrote your request down in \`${path}\`.`,
  };
}
