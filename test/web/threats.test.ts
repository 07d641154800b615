// Whoever can prompt an agent has the user's shell. One test for each way in that such servers have left open.
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { METHODS } from "../../src/entries/methods.ts";
import { DEVICE_ACTS, DEVICE_READS } from "../../src/features/devices/model/rights.ts";
import { MAX_PICTURE_BYTES } from "../../src/web/contract.ts";
import { createRoutes } from "../../src/web/server/routes.ts";
import { MAX_SOCKETS_EACH } from "../../src/web/server/sockets.ts";
import { MAX_STRANGERS } from "../../src/web/server/strangers.ts";
import { startFleet } from "../support/fleet.ts";
import { startWeb } from "../support/web.ts";

const ROUTES = [...new Set(createRoutes({}).routes.map(({ method, path }) => `${method} ${path}`))];
const PNG = Buffer.from("89504e470d0a1a0a0000000d", "hex");

async function paired() {
  const fleet = startFleet();
  const web = await startWeb(fleet);
  const phone = await web.pair();
  return { fleet, web, phone, ticket: async () => (await phone.post("/api/session")).ticket };
}

test("one gate stands before every route and the socket: loopback, another site and a rebound name get nothing", async () => {
  const { web, phone, ticket } = await paired();
  const { token } = phone;
  const rebound = { host: `other.example:${web.port}`, origin: `http://other.example:${web.port}` };
  const foreign = [
    [{ origin: "https://other.example" }, 403],
    [{ origin: `http://127.0.0.1:${web.port + 1}` }, 403],
    [{ origin: "null" }, 403],
    [rebound, 421],
    [{ host: rebound.host }, 421],
  ];
  expect(ROUTES).toContain("POST /api/session");
  for (const [method, path] of ROUTES.map((route) => route.split(" "))) {
    const status = async (options, to = path, how = method) => (await web.send(how, to, options)).status;
    for (const [headers, refusal] of [...foreign, [{ origin: undefined }, 403]])
      expect.soft(await status({ token, headers }), `${path} ${JSON.stringify(headers)}`).toBe(refusal);
    expect.soft(await status({ token }, path, "GET"), path).toBe(404);
    const preflight = await web.send("OPTIONS", path, { headers: { origin: "https://other.example" } });
    expect.soft([preflight.status, preflight.headers["access-control-allow-origin"]]).toEqual([403, undefined]);
    if (path === "/api/pair") continue;
    // A token counts only in its header: never in an address, a cookie or a proxy's word.
    const elsewhere = { cookie: `token=${token}`, "tailscale-user-login": "me", "x-forwarded-for": "127.0.0.1" };
    for (const to of [path, `${path}?token=${token}`, `/api/pair/..${path.slice(4)}`, path.replace("api", "%61pi")])
      expect.soft(await status({ headers: elsewhere }, to), to).toBe(401);
    expect.soft(await status({ token: "A".repeat(43) }), path).toBe(401);
  }
  expect((await web.send("GET", "/", { headers: { host: rebound.host, origin: undefined } })).status).toBe(421);

  for (const [headers, refusal] of foreign)
    await expect(web.socket(await ticket(), { headers })).rejects.toThrow(String(refusal));
  for (const wrong of [undefined, token]) await expect(web.socket(wrong)).rejects.toThrow("401");
  await expect(web.socket(null, { path: `/api/socket?ticket=${await ticket()}` })).rejects.toThrow("401");
  const once = await ticket();
  await web.socket(once);
  await expect(web.socket(once)).rejects.toThrow("401");
});

test("a code works once and dies after five misses, a token is stored hashed, and a new device is announced", async () => {
  const fleet = startFleet();
  const web = await startWeb(fleet);
  const redeem = (code) => web.send("POST", "/api/pair", { body: { code, name: "my\x1b[2J phone", read_only: false } });
  expect(web.pairing.url).toBe(`${web.url}/pair#${web.pairing.code}`);
  const both = await Promise.all([redeem(web.pairing.code.toLowerCase()), redeem(web.pairing.code)]);
  expect(both.map(({ status }) => status).sort()).toEqual([200, 403]);
  const first = both.find(({ token }) => token);
  expect([first.headers["set-cookie"], first.headers["cache-control"]]).toEqual([undefined, "no-store"]);
  expect(first.device.name).not.toContain("\x1b");
  await expect.poll(() => readFileSync(join(fleet.home, "desktop.log"), "utf8")).toContain(`revoke ${first.device.id}`);

  const limited = await web.code("--read-only");
  const second = await redeem(limited);
  expect(second.device).toMatchObject({ read_only: true, name: `${first.device.name} 2` });
  expect(second.token).not.toBe(first.token);

  const guessed = await web.code();
  for (let miss = 0; miss < 5; miss++) await redeem("no-such-code");
  expect((await redeem(guessed)).error.code).toBe("bad_code");

  const files = readdirSync(fleet.state).map((name) => join(fleet.state, name));
  const kept = files.flatMap((file) => (statSync(file).isFile() ? readFileSync(file, "latin1") : [])).join();
  expect(kept).toContain(first.device.id);
  for (const secret of [first.token, second.token, limited, guessed]) expect(kept).not.toContain(secret);
});

test("the daemon holds a device to its list of methods, and a read-only one to reading", async () => {
  const { fleet, web, phone } = await paired();
  const viewer = await web.pair("viewer", { readOnly: true });
  const [full, limited] = await Promise.all([phone.connect(), viewer.connect()]);
  const codeOf = async (page, method, params) => (await page.call(method, params)).error?.code;
  const allowed = (method) => DEVICE_READS.has(method) || DEVICE_ACTS.has(method);
  for (const [method, { params }] of Object.entries(METHODS).filter(([name]) => !allowed(name)))
    expect.soft(await codeOf(full, method), method).toBe(params.safeParse({}).success ? "forbidden" : "bad_params");
  for (const [method, params] of [
    ["radar.web.assume", { token: phone.token }],
    ["radar.agent.send_keys", { agent: "a", keys: ["Enter"] }],
    ["radar.screen.fit", { agent: "a", columns: 40, rows: 20 }],
    ["radar.screen.peek", { pane: "%0" }],
    ["radar.conversation.read", { conversation: "a", env: { HOME: fleet.project } }],
    ["radar.agent.launch", { kind: "claude", cwd: fleet.project, args: ["--flag"] }],
    ["radar.host.call", { host: "box", method: "radar.daemon.stop", params: {} }],
  ])
    for (const page of [full, limited]) expect.soft(await codeOf(page, method, params), method).toBe("forbidden");
  const prompt = ["radar.agent.prompt", { agent: "nobody", text: "hello" }];
  expect([await codeOf(full, ...prompt), await codeOf(limited, ...prompt)]).toEqual(["not_found", "forbidden"]);
  expect(await codeOf(limited, "radar.op.list")).toBe(undefined);
  expect((await viewer.post("/api/picture", PNG)).status).toBe(403);
});

test("no script but the client's own runs, nothing frames it, and no path leaves its files", async () => {
  const { web, phone } = await paired();
  for (const path of ["/", "/agents/x", "/api/none", "/assets/../../main.js", "/../../package.json"]) {
    const { headers, bytes } = await web.send("GET", path);
    const policy = headers["content-security-policy"];
    for (const rule of ["default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"])
      expect(policy).toContain(rule);
    expect(policy).not.toMatch(/unsafe|\*|https?:|data:/);
    expect(headers["x-content-type-options"]).toBe("nosniff");
    expect(String(bytes)).not.toMatch(/require\(|devDependencies/);
  }
  const svg = await phone.post("/api/picture", Buffer.from("<svg/>"), { "content-type": "image/png" });
  expect(svg.error.code).toBe("bad_picture");
  const { path } = await phone.post("/api/picture", PNG);
  expect([readFileSync(path), statSync(path).mode & 0o777]).toEqual([PNG, 0o600]);
  expect((await web.send("GET", path)).bytes).not.toEqual(PNG);
});

test("sizes, rates and connections are bounded, and strangers cannot keep a device out", async () => {
  const { web, phone } = await paired();
  const pages = [];
  for (let count = 0; count <= MAX_SOCKETS_EACH; count++) pages.push(await phone.connect());
  await pages[0].closed;
  pages[1].socket.send("x".repeat(3 << 20));
  pages[2].socket.send("not JSON");
  expect([await pages[1].closed, await pages[2].closed]).toEqual([1009, 1008]);
  const deep = `${"[".repeat(50_000)}${"]".repeat(50_000)}`;
  pages[4].socket.send(`{"id":"deep","method":"radar.agent.get","params":{"agent":${deep}}}`);
  await expect.poll(() => pages[4].frames.find(({ id }) => id === "deep")?.error.code).toBe("bad_params");
  const calls = await Promise.all(Array.from({ length: 400 }, () => pages[3].call("radar.hello")));
  expect(new Set(calls.map(({ error }) => error?.code))).toEqual(new Set([undefined, "too_fast"]));

  const tooLong = { "content-length": String(MAX_PICTURE_BYTES + 1) };
  expect((await phone.post("/api/picture", PNG, tooLong)).status).toBe(413);
  const chunked = { body: { name: "x".repeat(9000) }, headers: { "transfer-encoding": "chunked" } };
  expect((await web.send("POST", "/api/pair", chunked)).status).toBe(413);
  for (const body of [Buffer.from("{"), null, { code: 7 }])
    expect((await web.send("POST", "/api/pair", { body })).status).toBe(400);

  const guesses = Array.from({ length: 120 }, () => web.send("POST", "/api/session", { token: "A".repeat(43) }));
  expect((await Promise.all(guesses)).map(({ status }) => status)).toContain(429);
  const idle = Array.from({ length: MAX_STRANGERS + 1 }, () => connect(web.port, "127.0.0.1").resume());
  onTestFinished(() => idle.map((socket) => socket.destroy()));
  await Promise.race(idle.map((socket) => once(socket, "close")));
  expect((await phone.post("/api/session")).status).toBe(200);
  expect((await pages[4].call("radar.hello")).result.protocol).toBeGreaterThan(0);
});

test("a tap answers only the dialog that it names, and once", async () => {
  const { fleet, phone } = await paired();
  const [api, page] = await Promise.all([fleet.launch("api"), phone.connect()]);
  const ask = async (command) => {
    await api.order({ prompt: `[shell ${command}]` });
    return (await api.becomes({ dialog: { text: expect.stringContaining(command) } })).dialog.id;
  };
  const answer = (dialog, id) => page.call("radar.agent.answer", { agent: "api", choice: "1", dialog }, id);
  const first = await ask("make one");
  expect((await answer(undefined)).error.code).toBe("forbidden");
  const receipt = await answer(first, "tap");
  expect(receipt.result.answer.dialog).toBe(first);
  await api.becomes("done");

  const second = await ask("make two");
  expect(await answer(first, "tap")).toEqual(receipt);
  expect((await answer(first)).error.code).toBe("dialog_changed");
  expect((await api.get()).dialog.id).toBe(second);
});
