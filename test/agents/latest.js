// `npm run test:agents -- --latest`: runs the suite on each agent that has a newer release than its pin, and says what
// changed. Each kind runs alone, so that a failure has one cause. run.sh sets RIG_DIR and RIG_KINDS.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";

const RIG = join(import.meta.dirname, "rig");
// A release can be published before the packages that it depends on, so a few before it are tried too.
const MAX_INSTALLS = 3;

const compare = new Intl.Collator("en", { numeric: true }).compare;

/** Its output, or an error with the first lines of what it said. */
function output(program, args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: "utf8", maxBuffer: 1 << 26 });
  if (status === 0) return stdout;
  const said = (stderr ?? "")
    .split("\n")
    .filter((line) => !/^(installing |npm error (code|path|command) |\s*$)/.test(line));
  throw new Error(error?.message ?? (said.slice(0, 2).join("; ") || `${basename(program)} failed`));
}

function pinOf(kind) {
  const script = '. "$0/kind.sh"; load_kind "$1"; echo "$from $pin"';
  const [, from, name, pinned] = /^(\S+) (.+)[@=](\S+)$/m.exec(output("bash", ["-c", script, RIG, kind]));
  return { from, name, pinned };
}

/** The releases after the pin, newest first, up to the one that a user would get. */
function newerReleases({ from, name, pinned }) {
  let all;
  if (from === "npm") {
    const view = JSON.parse(output("npm", ["view", name, "version", "versions", "--json"]));
    const earlier = [view.versions].flat().filter((one) => /^[\d.]+$/.test(one) && compare(one, view.version) < 0);
    all = [view.version, ...earlier];
  } else {
    const { pkgs } = JSON.parse(output("micromamba", ["search", "-c", from, name, "--json"])).result;
    all = pkgs.map(({ version }) => version);
    if (all.length === 0) throw new Error(`${from} has no ${name}`);
  }
  return [...new Set(all)].filter((one) => compare(one, pinned) > 0).sort((a, b) => compare(b, a));
}

function runSuite(kind, folder, args) {
  const file = join(folder, `${kind}-results.json`);
  rmSync(file, { force: true });
  const vitest = ["node", "node_modules/vitest/vitest.mjs", "run", "--config", "test/agents/vitest.config.js"];
  const { status } = spawnSync(
    join(RIG, "isolated.sh"),
    [...vitest, ...args, "--reporter=verbose", "--reporter=json", `--outputFile.json=${file}`],
    { stdio: "inherit", env: { ...process.env, RIG_DIR: folder, RIG_KINDS: kind } },
  );
  const files = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).testResults : [];
  const tests = files.flatMap(({ name, status, message, assertionResults }) =>
    // A file that cannot be loaded has no tests to fail.
    (assertionResults.length > 0 ? assertionResults : [{ status, fullName: message }]).map((test) => ({
      status: test.status,
      name: `${basename(name)}: ${test.fullName}`,
    })),
  );
  const [passed, failed] = ["passed", "failed"].map((wanted) => tests.filter((test) => test.status === wanted));
  if (failed.length > 0)
    return {
      ok: false,
      text: `${failed.length} failed, ${passed.length} passed`,
      failed: failed.map(({ name }) => name),
    };
  if (passed.length === 0) return { ok: false, text: "no test ran" };
  return { ok: status === 0, text: `${passed.length} passed${status === 0 ? "" : ", but the run ended in an error"}` };
}

function examine(kind, folder, args) {
  const pin = pinOf(kind);
  const releases = newerReleases(pin);
  if (releases.length === 0) return { ok: true, lines: [`${kind} ${pin.pinned}: no newer release`] };
  const lines = [];
  for (const version of releases.slice(0, MAX_INSTALLS)) {
    const change = `${kind} ${pin.pinned} → ${version}`;
    console.error(`${change}: installing`);
    try {
      output(join(RIG, "install.sh"), [folder, `${kind}@${version}`]);
    } catch (error) {
      lines.push(`${change}: does not install (${error.message})`);
      continue;
    }
    const { ok, text, failed = [] } = runSuite(kind, folder, args);
    return {
      ok: ok && lines.length === 0,
      lines: [...lines, `${change}: ${text}`, ...failed.map((name) => `  ✗ ${name}`)],
    };
  }
  return { ok: false, lines };
}

const folder = resolve(process.env.RIG_DIR, "latest");
const args = process.argv.slice(2).filter((arg) => arg !== "--latest");
const results = process.env.RIG_KINDS.split(" ").map((kind) => {
  try {
    return examine(kind, folder, args);
  } catch (error) {
    return { ok: false, lines: [`${kind}: its newest release is not known (${error.message})`] };
  }
});
console.log(`\n${results.flatMap(({ lines }) => lines).join("\n")}`);
console.log(
  "\nTo take a release, set `pin` in test/agents/rig/kinds/KIND.sh and `tested` in its Kind, and run `npm run docs`.",
);
process.exitCode = results.every(({ ok }) => ok) ? 0 : 1;
