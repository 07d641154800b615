// Notices for the phone: Web Push against an endpoint that decrypts them, and ntfy against the real server.
import { spawn } from "node:child_process";
import { createPublicKey, verify } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findProgram } from "../../src/system/programs.ts";
import { openDashboard } from "../dashboard/real.ts";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { ROOT, startFleet } from "../support/fleet.ts";
import { startPushService, startWeb } from "../support/web.ts";

const NTFY = findProgram("ntfy", `${process.env.PATH}:${join(ROOT, ".cache/ntfy/bin")}`);

async function subscribed(fleet, args = []) {
  const service = await startPushService();
  const web = await startWeb(fleet, { pushService: service, args });
  const phone = await web.pair("phone");
  expect((await phone.post("/api/push", { subscription: service.subscribe() })).status).toBe(200);
  return { service, web, phone, titles: () => service.received.map(({ message }) => message.notification.title) };
}

const lastNotice = (fleet) => async () => (await fleet.call("radar.notify.log")).notices.at(-1);

test("each thing that needs the person is one signed, encrypted push that opens it", async () => {
  const fleet = startFleet();
  const [api, { service, web, phone, titles }] = await Promise.all([
    fleet.launch("api"),
    subscribed(fleet, ["--url", "https://desk.example"]),
  ]);
  service.replies.push(503);
  await api.order({ prompt: "[shell npm publish]" });
  await expect.poll(lastNotice(fleet)).toMatchObject({ outcome: "sent", why: expect.stringContaining("no key") });
  const { id } = await api.get();
  const [refused, { message, headers }, ...more] = service.received.splice(0);
  expect([refused.message, more]).toEqual([message, []]);
  const words = { title: "api is blocked: permission", body: "wants to run: npm publish" };
  const notification = { ...words, navigate: `https://desk.example/agents/${id}`, tag: id };
  expect(message).toEqual({ web_push: 8030, notification });

  const [, signed, signature, key] = /^vapid t=(.*)\.(.*), k=(.*)$/.exec(headers.authorization);
  expect(key).toBe((await phone.post("/api/session")).push_key);
  const [x, y] = [1, 33].map((at) => Buffer.from(key, "base64url").toString("base64url", at, at + 32));
  const publicKey = { key: createPublicKey({ key: { kty: "EC", crv: "P-256", x, y }, format: "jwk" }) };
  const proof = [{ ...publicKey, dsaEncoding: "ieee-p1363" }, Buffer.from(signature, "base64url")];
  expect(verify("sha256", Buffer.from(signed), ...proof)).toBe(true);
  expect(JSON.parse(Buffer.from(signed.split(".")[1], "base64url"))).toMatchObject({
    aud: service.origin,
    sub: web.url,
  });

  await fleet.call("radar.agent.answer", { agent: "api", choice: "1" });
  await expect.poll(titles).toEqual(["api is done"]);
  await web.pair("tablet");
  await expect.poll(titles).toEqual(["api is done", "A new device was paired"]);

  await fleet.call("radar.attention.mute", { agent: "api", muted: true });
  await api.order({ prompt: "again" });
  await expect.poll(lastNotice(fleet)).toMatchObject({ outcome: "dropped", why: "the agent is muted" });
  expect((await fleet.radar(["notify", "log"])).stdout).toMatch(/api is done +sent +no key.*push to phone: sent/);
  expect(titles()).toHaveLength(2);
});

test("a notice is held while the person is active, dropped once answered, and otherwise sent, after a crash too", async () => {
  const fleet = startFleet({ config: "[notify]\nhold_seconds = 3600" });
  const [api, { titles }] = await Promise.all([fleet.launch("api"), subscribed(fleet)]);
  const { terminal } = await openDashboard(fleet, { sign: "api" });
  // A dashboard that is only open holds nothing.
  await api.order({ prompt: "one" });
  await expect.poll(titles).toEqual(["api is done"]);

  terminal.press("?");
  await terminal.shows(/Help|Keys/);
  await api.order({ prompt: "[shell ls]" });
  await expect.poll(lastNotice(fleet)).toMatchObject({ outcome: "held", why: "you are active at a dashboard" });
  await fleet.call("radar.agent.answer", { agent: "api", choice: "1" });
  await expect.poll(lastNotice(fleet)).toMatchObject({ title: "api is done", outcome: "held" });
  expect((await fleet.call("radar.notify.log")).notices.at(-2).outcome).toBe("dropped");
  expect(titles()).toHaveLength(1);

  await fleet.killDaemon();
  await expect.poll(titles).toEqual(["api is done", "api is done"]);
});

test("a terminal that was left on an agent's pane withholds nothing, on this machine or another", async () => {
  const [here, there] = startFleets();
  here.configure("[notify]\nhold_seconds = 3600");
  const [api, far, { titles }] = await Promise.all([here.launch("api"), there.launch("far"), subscribed(here)]);
  const [terminal, farTerminal] = await Promise.all([here.openTerminal(), there.openTerminal()]);
  terminal.run("radar attach api");
  farTerminal.run("radar attach far");
  await Promise.all([terminal.shows("Ctrl-q"), farTerminal.shows("Ctrl-q"), addByCommand(here, "box", there)]);

  await api.order({ prompt: "one" });
  await expect.poll(lastNotice(here)).toMatchObject({ title: "api is done", why: "you are active in its pane" });
  // tmux times keys to the second.
  const afterKey = async () => {
    terminal.press("Left");
    await here.call("radar.daemon.reload");
    return (await here.call("radar.notify.log")).notices[0];
  };
  await expect.poll(afterKey, { interval: 250 }).toMatchObject({ outcome: "dropped", why: "you saw it in its pane" });
  await api.order({ prompt: "two" });
  await expect.poll(lastNotice(here)).toMatchObject({ outcome: "held" });
  here.configure("[notify]\nhold_seconds = 1");
  await expect.poll(lastNotice(here)).toMatchObject({ outcome: "sent", why: expect.stringContaining("unanswered") });
  await api.order({ prompt: "[shell ls]" });
  await expect.poll(titles).toEqual(["api is done", "api is blocked: permission"]);

  await far.order({ prompt: "one" });
  await expect.poll(titles).toContain("box/far is done");
  await far.order({ prompt: "[shell ls]" });
  await expect.poll(() => titles().slice(2)).toEqual(["box/far is done", "box/far is blocked: permission"]);
});

test("push goes only to known services, follows no redirect, and ends with its subscription or its device", async () => {
  const fleet = startFleet({ config: '[notify]\ncommand = ["sh", "-c", "cat > $HOME/event"]' });
  const [{ service, phone }, unlisted] = await Promise.all([subscribed(fleet), startPushService()]);
  const subscribe = (subscription) => phone.post("/api/push", { subscription, push_services: [unlisted.origin] });
  const badKeys = { ...service.subscribe(), keys: { p256dh: "AAAA", auth: "AAAA" } };
  for (const bad of [unlisted.subscribe(), badKeys]) expect((await subscribe(bad)).error.code).toBe("bad_subscription");

  const { channels } = await fleet.ok(["notify", "test"]);
  expect(channels.map(({ channel, outcome }) => `${channel} ${outcome}`).join()).toBe(
    "desktop sent,terminal unconfirmed,command sent,push sent,ntfy off",
  );
  expect(JSON.parse(readFileSync(join(fleet.home, "event"), "utf8")).type).toBe("test");

  const pushed = async () => (await fleet.call("radar.notify.test")).channels.find(({ channel }) => channel === "push");
  service.replies.push(307, 410);
  expect(await pushed()).toMatchObject({ outcome: "failed", message: expect.stringContaining("307") });
  expect((await fleet.json(["notify", "test"])).status).toBe(1);
  expect((await phone.post("/api/session")).push_endpoint).toBe(null);
  await subscribe(service.subscribe());
  await phone.post("/api/unpair");
  expect(await pushed()).toMatchObject({ outcome: "off" });
  expect([service.received.length, unlisted.received]).toEqual([3, []]);
});

test("many agents that need the person at once are one push, which opens the inbox", async () => {
  const fleet = startFleet();
  await fleet.launch("a");
  const [{ service, web }] = await Promise.all([subscribed(fleet), ...[..."bcdef"].map((name) => fleet.launch(name))]);
  await fleet.killServer("radar");
  await expect.poll(lastNotice(fleet)).toMatchObject({ outcome: "sent" });
  const notification = { title: "6 agents need you", navigate: `${web.url}/` };
  expect(service.received).toMatchObject([{ message: { notification } }]);
});

async function startNtfy({ home }) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = `127.0.0.1:${probe.address().port}`;
  await new Promise((resolve) => probe.close(resolve));
  const flags = ["--config", "/dev/null", "--listen-http", address];
  const server = spawn(NTFY, ["serve", ...flags], { env: { HOME: home }, stdio: "ignore" });
  onTestFinished(() => server.kill("SIGKILL"));
  await expect.poll(async () => (await fetch(`http://${address}/v1/health`)).ok).toBe(true);
  const topic = `http://${address}/secret-topic`;
  const lines = async () => (await (await fetch(`${topic}/json?poll=1`)).text()).split("\n").filter(Boolean);
  return { server, topic, messages: async () => (await lines()).map((line) => JSON.parse(line)) };
}

test("ntfy gets a name, a state and a link, and the command only if the user asks", async ({ skip }) => {
  skip(!NTFY, "ntfy is not installed: see docs/testing.md");
  const fleet = startFleet();
  const { server, topic, messages } = await startNtfy(fleet);
  fleet.configure(`[notify]\nntfy = "${topic}"`);
  const agent = await fleet.launch("café");
  await agent.order({ prompt: "my password" });
  await expect.poll(messages).toMatchObject([{ title: "café is done", message: "Radar" }]);

  const web = await startWeb(fleet, { args: ["--url", "https://desk.example"] });
  await agent.order({ prompt: "[shell npm publish]" });
  const click = `${web.url}/agents/${(await agent.get()).id}`;
  await expect.poll(messages).toMatchObject([{}, { title: "café is blocked: permission", click, priority: 4 }]);
  expect(JSON.stringify(await messages())).not.toMatch(/password|publish/);

  fleet.configure(`[notify]\nntfy = "${topic}"\nntfy_details = true`);
  await fleet.call("radar.daemon.reload");
  await fleet.call("radar.agent.interrupt", { agent: "café" });
  await agent.order({ prompt: "[shell make]" });
  await expect.poll(messages).toMatchObject([{}, {}, { message: "wants to run: make" }]);

  server.kill("SIGKILL");
  await once(server, "exit");
  const { status, stdout } = await fleet.radar(["notify", "test"]);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/ntfy +failed .*ECONNREFUSED/)]);
  expect(stdout + readFileSync(join(fleet.state, "daemon.log"), "utf8")).not.toContain("secret-topic");
});
