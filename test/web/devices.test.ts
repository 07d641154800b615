// Running `radar web`: by hand, as a service, and in the demo.
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { startWeb, Web } from "../support/web.ts";

/** The local addresses of a process's TCP sockets, as the kernel writes them. */
function portsOf(pid) {
  const linkOf = (fd) => existsSync(`/proc/${pid}/fd/${fd}`) && readlinkSync(`/proc/${pid}/fd/${fd}`);
  const own = readdirSync(`/proc/${pid}/fd`).map(linkOf);
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"].filter(existsSync).map((file) => readFileSync(file, "utf8"));
  const rows = tables.flatMap((table) => table.split("\n")).map((line) => line.trim().split(/\s+/));
  return rows.filter((row) => own.includes(`socket:[${row[9]}]`)).map((row) => row[1]);
}

test("a device acts under its own name, on another host too, until it is revoked", async () => {
  const [here, there] = startFleets();
  const [web, api, far] = await Promise.all([startWeb(here), here.launch("api"), there.launch("far")]);
  expect(portsOf(here.daemonRecord().pid)).toEqual([]);
  expect(portsOf(web.running.child.pid)).toEqual([expect.stringMatching(/^0100007F:/)]);
  const [phone, viewer] = [await web.pair("phone"), await web.pair("viewer", { readOnly: true })];
  const [page, limited] = await Promise.all([phone.connect(), viewer.connect()]);
  expect(page.frames[0].push.type).toBe("snapshot");
  await addByCommand(here, "box", there);
  await expect.poll(() => JSON.stringify(page.frames)).toContain('"name":"box/far"');

  for (const [name, agent] of Object.entries({ api, "box/far": far })) {
    const prompt = (from) => from.call("radar.agent.prompt", { agent: name, text: "hello" }, name);
    expect((await prompt(limited)).error.code).toBe("forbidden");
    for (const _try of [1, 2]) expect((await prompt(page)).result.delivery.id).toBe(name);
    await agent.becomes("done");
    expect(await agent.prompts()).toEqual(["hello"]);
    expect((await agent.fleet.radar(["op", "list"])).stdout).toMatch(/agent\.prompt .* device phone/);
  }

  expect((await here.radar(["web", "devices"])).stdout).toMatch(/viewer +read-only +off +connected/);
  const { ticket } = await phone.post("/api/session");
  await here.ok(["web", "revoke", "phone"]);
  expect(await page.closed).toBe(4401);
  expect((await phone.post("/api/session")).status).toBe(401);
  await expect(web.socket(ticket)).rejects.toThrow("401");
  expect((await limited.call("radar.hello")).error).toBe(undefined);
});

test("it outlasts a crash of the daemon, leaves a stopped one stopped, and devices outlast it", async () => {
  const fleet = startFleet();
  const web = await startWeb(fleet);
  const phone = await web.pair();
  const [page, { push_key }] = [await phone.connect(), await phone.post("/api/session")];
  const failure = async (...args) => (await fleet.json(["web", ...args])).error.code;
  expect(await Promise.all([failure("--port", `${web.port}`), failure("--port", "0")])).toEqual([
    "port_unavailable",
    "already_running",
  ]);
  expect((await fleet.radar(["__complete", "web", "p"])).stdout).toMatch(/^pair\t/);
  await fleet.killDaemon();
  expect(await page.closed).toBe(1012);
  await phone.connect();
  await fleet.ok(["daemon", "stop"]);
  expect(await phone.post("/api/session")).toMatchObject({ status: 503, error: { code: "daemon_stopped" } });
  await web.code();
  await expect.poll(async () => (await phone.post("/api/session")).status).toBe(200);

  web.running.child.kill("SIGINT");
  expect((await web.running).status).toBe(0);
  expect(await failure("pair")).toBe("web_not_running");
  const again = await startWeb(fleet);
  expect(await again.send("POST", "/api/session", phone)).toMatchObject({ status: 200, push_key });
});

test.for([
  ["linux", "systemctl", ".config/systemd/user/radar-web.service"],
  ["macos", "launchctl", "Library/LaunchAgents/agent-radar.web.plist"],
])("on %s the service runs it, keeps its flags, and prints no code", async ([platform, manager, path]) => {
  const fleet = startFleet({ env: { RADAR_PLATFORM: platform } });
  const file = join(fleet.home, path);
  // It runs what the web service's file says, and leaves the daemon to start by itself.
  fleet.script(
    manager,
    `case "$*" in
    *start*radar-web*) line=$(sed -n 's/^ExecStart=//p' ${file}) ;;
    bootstrap*radar.web*) line=$(sed -n 's/.*<array>//p' ${file} | sed 's/<[^>]*>/ /g') ;;
    *stop*radar-web*|bootout*radar.web) kill $(cat ~/web.pid) && while [ -e /proc/$(cat ~/web.pid)/fd/0 ]; do sleep 0.02; done; exit ;;
    *start*|kickstart*) radar daemon </dev/null >/dev/null 2>&1 & exit ;;
    *) exit ;;
    esac
    eval "exec $line" </dev/null >~/web.log 2>&1 &
    echo $! > ~/web.pid`,
  );
  const pid = () => Number(readFileSync(join(fleet.home, "web.pid"), "utf8"));
  fleet.children.add({ kill: (signal) => isAlive(pid()) && process.kill(pid(), signal) });
  const web = { url: "https://desk.example" };
  await fleet.ok(["service", "install", "--web", "--port", "0", "--url", web.url]);
  const first = pid();
  await fleet.ok(["service", "install"]);
  await expect.poll(async () => (await fleet.ok(["service", "status"])).service.web).toEqual(web);
  expect(pid()).not.toBe(first);
  await expect.poll(() => readFileSync(join(fleet.home, "web.log"), "utf8")).toMatch(/^Radar is at [^\n]*\n$/);
  expect((await fleet.ok(["service", "uninstall"])).service).toMatchObject({ web: null, files: [] });
  expect(isAlive(pid())).toBe(false);
});

test("the demo serves its own fleet with no set-up, and Ctrl-c removes it", async () => {
  const fleet = startFleet();
  const folder = mkdtempSync("/tmp/radar-tmp-");
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const running = fleet.radar(["demo", "--web", "--json"], { env: { TMPDIR: folder } });
  const web = new Web(fleet, running, JSON.parse((await once(running.child.stdout, "data"))[0]));
  const { token } = await web.send("POST", "/api/pair", { body: { code: web.pairing.code, name: "phone" } });
  const page = await web.socket((await web.send("POST", "/api/session", { token })).ticket);
  await expect.poll(() => JSON.stringify(page.frames)).toContain("fix-login");
  running.child.kill("SIGINT");
  expect((await running).status).toBe(0);
  expect([readdirSync(folder), existsSync(fleet.state)]).toEqual([[], false]);
});
