import { expect, test } from "vitest";
import { agent, blocked, Driver, ENTER, ESCAPE, LEFT, RIGHT, TAB } from "./driver.ts";

const ok = (value) => ({ value, reason: null });
const sum = (value) => ({ value, lower_bound: false, reason: null });
const usage = { state: ok("sleeping"), cpu_percent: ok(1.5), resident_bytes: ok(1 << 21) };
const child = (name, pid, parent, depth) => ({ ...usage, name, pid, parent, depth });

function reading(start_ticks = 5) {
  const descendants = [
    child("make", 101, 100, 1),
    { ...child("cc", 102, 101, 2), cpu_percent: { value: null, reason: "first reading" } },
    child("rg", 103, 100, 1),
  ];
  const binary = {
    verdict: "stale",
    detail: "PATH leads to another build",
    package: "pi-bolt-0.7.1 aaa",
    exe: "lib/pi-bolt/pi",
    running_root: "/nix/store/aaa-pi-bolt-0.7.1",
    installed_root: "/nix/store/bbb-pi-bolt-0.7.1",
    installed_package: "pi-bolt-0.7.1 bbb",
  };
  const descendant_sums = {
    count: sum(3),
    cpu_percent: { value: 3, lower_bound: true, reason: "one is new" },
    resident_bytes: sum(1 << 23),
  };
  const process = {
    holder: "program",
    name: "pi",
    pid: 100,
    birth: { pid: 100, start_ticks, boot_id: "b" },
    binary,
    terminal_mode: ok("raw"),
  };
  return { processes: [{ process: { ...process, metrics: { ...usage, descendants, descendant_sums } } }] };
}

function onProcesses() {
  const driver = new Driver([agent("a"), agent("b")]).resize(130, 45);
  driver.type(TAB + RIGHT + RIGHT);
  return driver.answer("radar.process.list", reading());
}

test("only the page on show is asked for, and reading it never acts", () => {
  const driver = new Driver([blocked("a"), agent("b")]);
  expect(driver.wants("radar.process.list")).toEqual([]);
  driver.type(TAB);
  for (let page = 0; page < 5; page++) expect(driver.type(`${ENTER}xXrEfoLnjG ${RIGHT}`)).toEqual([]);
  expect(driver.state).toMatchObject({ selected: "a", overlays: [], details: { page: "Screen" } });
  driver.type(`${LEFT}s`);
  expect(driver.state).toMatchObject({ details: { page: "Source" }, tree: { order: "state" } });
  expect(driver.wants("radar.screen.peek")).toEqual([]);
});

test("Processes names the binary, and keeps the long facts behind a block", () => {
  const driver = onProcesses();
  expect(driver.screen).toMatch(
    /observed +pi.*package +pi-bolt-0.7.1 aaa.*exe +lib\/pi-bolt\/pi.*⚠ \(stale\) installed pi-bolt-0.7.1 bbb.*at least 3.0%: one is new/s,
  );
  expect(driver.screen).not.toContain("/nix/store");
  driver.type(` ${ENTER}`);
  expect(driver.screen).toMatch(
    /store +\/nix\/store\/ .*running +aaa-pi-bolt.*installed +bbb-pi-bolt.*boot b · start ticks 5/s,
  );
  driver.send({ type: "disconnected", cause: "Gone." });
  expect(driver.screen).toMatch(/Withheld/);
  expect(driver.screen).not.toMatch(/details|MiB/);
});

test("the process table has a mode, a cursor and folds that belong to one process", () => {
  const driver = onProcesses();
  driver.click("▸ process table");
  expect(driver.screen).toMatch(/cc +102 +— +2.0 MiB.*— was not measured/s);
  driver.type("tjj");
  expect(driver.screen).toMatch(/Foreground root.*Process cc · pid 102.*not measured: first reading.*moving in rows/s);
  driver.click("▾ make");
  expect(driver.screen).toMatch(/Process pi · pid 100.*▸ make/s);
  driver.type(`jjj${ENTER}k `);
  expect(driver.screen).toMatch(/Process make.*▾ make.* cc /s);
  driver.answer("radar.process.list", reading(6));
  expect(driver.screen).not.toContain("moving in rows");
  driver.click("rg ");
  expect(driver.screen).toContain("Process rg · pid 103");
  expect(driver.state.selected).toBe("a");
});

test("as the table narrows it drops the resident set, then the CPU, and never the PID", () => {
  const driver = onProcesses();
  driver.click("▸ process table");
  const header = (width) => /name +(pid[a-z ]*?) *│/.exec(driver.resize(width, 90).screen)[1].split(/ +/);
  expect([60, 40, 32].map(header)).toEqual([["pid", "cpu", "resident"], ["pid", "cpu"], ["pid"]]);
});

const channel = (snapshot, freshness = "fresh") => ({ snapshot: { snapshot, freshness, source: "herd" } });

test("each page keeps its own scroll and its open blocks until the selection moves", () => {
  const driver = new Driver([agent("a", { registration: { join: "joined" } }), agent("b")]).resize(100, 20);
  const assignment = channel(
    { activity: "settling", role: "reviewer", assignment: `begin ${"word ".repeat(400)}end` },
    "stale",
  );
  const tasks = {
    source: "bus",
    current: true,
    tasks: [{ id: "t1", state: "review", command: "make it", exit_code: 0 }],
  };
  const published = {
    registry: { assignment, execution: null, facts: null, process: { verification: "verified" }, registration: {} },
    tasks,
  };
  driver.type(TAB + RIGHT);
  driver.answer("radar.survey.agent", published).type("G");
  expect(driver.screen).toMatch(
    /unknown · never published.*settling \(owner projection\) ·.*stale.*reviewer.*▸ assignment.*begin word/s,
  );
  driver.type(` ${ENTER}G`);
  const { screen } = driver;
  expect(screen).toMatch(/end +│\n╰/);
  driver.type(RIGHT + RIGHT);
  expect(driver.screen).toMatch(/▸ t1 · review · exit 0/);
  driver.type(ENTER);
  expect(driver.screen).toMatch(/command +make it/);
  driver.type(LEFT + LEFT);
  expect(driver.screen).toBe(screen);
  driver.type(ESCAPE);
  driver.type("jk");
  expect(driver.screen).toContain("a · idle");
  expect(driver.state.details.open.size).toBe(0);
});

test("the peek crops to the bottom of what is drawn, names the real size, and keeps its colours to itself", () => {
  const driver = new Driver([agent("a")]).resize(104, 14);
  const text = `\x1b[48;5;16m${Array.from({ length: 30 }, (_, row) => `row ${row} \x1b]0;x\x07${"日".repeat(25)}`).join("\n")}\n\n\n`;
  driver.answer("radar.screen.peek", { peek: { digest: "1", text, size: { columns: 130, rows: 33 } } });
  expect(driver.screen).toMatch(/130×33.*row 21 .*row 29 日+ +│\n╰/s);
  const { styles, width } = driver.scene.frame;
  const filled = styles.flatMap((style, cell) => (style.bg === 16 ? cell % width : []));
  expect([Math.min(...filled), Math.max(...filled)]).toEqual([42, 98]);
});

test("the size asked for a pane does not follow messages, and is asked only after a rest", () => {
  const driver = new Driver([agent("a")]).resize(140, 40);
  const [before] = driver.wants("radar.screen.fit");
  driver.type("m");
  expect(driver.wants("radar.screen.fit")).toEqual([before]);
  expect(before).toMatchObject({ params: { agent: "a", columns: 77, rows: 35 }, afterMs: 500 });
});
