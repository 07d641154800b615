// Works on a copy of the working tree, so that the checkout's dist/ is never rebuilt under other tests.
import { execFile } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { ROOT, startFleet } from "../support/fleet.ts";
import { startWeb } from "../support/web.ts";

// A cold npm cache has to fetch the build tools.
vi.setConfig({ testTimeout: 240_000 });

const SOURCES =
  "package.json package-lock.json .npmrc .gitignore tsconfig.json tsconfig.types.json LICENSE assets docs examples scripts src";
const scratch = realpathSync(mkdtempSync("/tmp/radar-package-"));
const source = join(scratch, "source");

// What `npm test` adds to the environment would point these runs at the checkout.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_(?!config_(registry|cache|userconfig)$)|GIT_)/.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
};

const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout;

function folder(name) {
  mkdirSync(join(scratch, name), { recursive: true });
  return join(scratch, name);
}

async function expectLaunchesAndServes(program) {
  const fleet = startFleet();
  const { agent } = await fleet.ok(["launch", "claude"], { program });
  expect(agent).toMatchObject({ state: "idle", model: "scripted" });
  expect(readFileSync(`/proc/${fleet.daemonRecord().pid}/cmdline`, "utf8")).toContain(scratch);

  const web = await startWeb(fleet, { program });
  const page = String((await web.send("GET", "/")).bytes);
  const files = [...page.matchAll(/(?:src|href)="(\/[^"]+)"/g)].map(([, path]) => path);
  expect(files).toContainEqual(expect.stringMatching(/\.js$/));
  for (const path of files) expect((await web.send("GET", path)).status, path).toBe(200);
  const { frames } = await (await web.pair()).connect();
  expect(JSON.stringify(frames[0])).toContain(agent.id);
}

/** The consumer has Radar alone: no zod, and not even Node's types. */
async function expectLibraryWorks(consumer) {
  const files = ["consumer.mts", "consumer.cts"];
  for (const file of files) cpSync(join(ROOT, "test/package/consumer.ts"), join(consumer, file));
  const tsc = [join(ROOT, "node_modules/.bin/tsc"), "--strict", "--noEmit", "--module", "nodenext", ...files];
  expect(await run(consumer, ...tsc).catch(({ stdout, message }) => stdout + message)).toBe("");

  const fleet = startFleet();
  const use = "connect().then(async (radar) => { console.log(await radar.agents.list()); radar.close(); });";
  for (const [file, load] of [
    ["use.mjs", 'import { connect } from "agent-radar";'],
    ["use.cjs", 'const { connect } = require("agent-radar");'],
  ]) {
    const program = join(consumer, file);
    writeFileSync(program, load + use);
    expect(await fleet.radar([], { program })).toEqual({ status: 0, stdout: "[]\n", stderr: "" });
  }
  const daemon = readFileSync(`/proc/${fleet.daemonRecord().pid}/cmdline`, "utf8");
  expect(daemon).toContain(join(consumer, "node_modules/agent-radar/dist/radar.js"));
}

beforeAll(async () => {
  for (const name of SOURCES.split(" ")) cpSync(join(ROOT, name), join(source, name), { recursive: true });
  const git = (...args) => run(source, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", ...args);
  await git("init");
  await git("add", ".");
  await git("commit", "--no-gpg-sign", "--no-verify", "-m", "The working tree");
  symlinkSync(join(ROOT, "node_modules"), join(source, "node_modules"));
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("the packed tarball installs locally and globally, with its library and the notices of what it bundles", async () => {
  const [{ filename, files }] = JSON.parse(await run(source, "npm", "pack", "--json", "--pack-destination", scratch));
  const paths = files.map(({ path }) => path);
  expect(paths).toContain("LICENSE");
  expect(paths.filter((path) => /^(src|scripts|node_modules)\//.test(path))).toEqual([]);

  const [local, prefix] = [folder("tarball-local"), folder("tarball-global")];
  await run(local, "npm", "install", "--prefix", local, join(scratch, filename));
  await expectLaunchesAndServes(join(local, "node_modules/.bin/radar"));
  await expectLibraryWorks(local);
  await run(scratch, "npm", "install", "-g", "--prefix", prefix, join(scratch, filename));
  await expectLaunchesAndServes(join(prefix, "bin/radar"));

  const notices = readFileSync(join(local, "node_modules/agent-radar/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["zod", "commander", "smol-toml", "jsonc-parser", "string-width", "get-east-asian-width"])
    expect(notices).toMatch(new RegExp(`^${name} \\d[^]{0,100}Copyright`, "m"));
});

// Each of these installs every build tool afresh, which `npm test` has no time for.
const byGitUrl = (name, body) =>
  test(name, ({ skip }) => {
    skip(!process.env.RADAR_TEST_GIT_INSTALL, "run by npm run test:install");
    return body();
  });

byGitUrl("a git URL installs locally", async () => {
  const local = folder("git-local");
  await run(local, "npm", "install", "--prefix", local, `git+file://${source}`);
  await expectLaunchesAndServes(join(local, "node_modules/.bin/radar"));
});

byGitUrl("a git URL installs globally, fresh and over itself", async () => {
  const prefix = folder("git-global");
  for (const _round of ["fresh", "again"]) {
    await run(scratch, "npm", "install", "-g", "--prefix", prefix, `git+file://${source}`);
    await expectLaunchesAndServes(join(prefix, "bin/radar"));
  }
});
