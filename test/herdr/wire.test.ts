import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { backendOf } from "../../src/config/backend.ts";
import { parseConfig } from "../../src/config/load.ts";
import { protectionOf } from "../../src/model/containment.ts";
import { RadarError } from "../../src/model/errors.ts";
import { decodeReply, HerdrInstance } from "../../src/mux/herdr/connection.ts";
import { herdrKey } from "../../src/mux/herdr/keys.ts";
import { panesIn } from "../../src/mux/herdr/listing.ts";
import { HerdrServer } from "../../src/mux/herdr/server.ts";
import { herdrName, herdrSocket } from "../../src/mux/herdr/socket.ts";
import { RESULTS } from "../../src/mux/herdr/wire.ts";
import { faultOf, hasSchema, NO_SCHEMA } from "./schema.ts";

async function listening(answer) {
  const folder = mkdtempSync("/tmp/radar-test-");
  const socket = join(folder, "herdr.sock");
  const heard = [];
  const server = createServer((connection) =>
    connection
      .on("error", () => {})
      .once("data", (request) => {
        heard.push(request);
        answer(connection);
      }),
  );
  await once(server.listen(socket), "listening");
  onTestFinished(() => {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  });
  return { socket, folder, heard };
}

test("a request is in the socket before the event loop turns, as Herdr sleeps on finding none", async () => {
  const folder = mkdtempSync("/tmp/radar-test-");
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const [socket, heard] = [join(folder, "herdr.sock"), join(folder, "heard")];
  const serve = `require("net").createServer((peer) => peer.on("data", (request) => {
    require("fs").writeFileSync(process.argv[2], request);
    peer.end('{"result":{"version":"1"}}\\n');
  })).listen(process.argv[1], () => console.log())`;
  const server = spawn(process.execPath, ["-e", serve, socket, heard]);
  onTestFinished(() => server.kill());
  await once(server.stdout, "data");
  const asked = new HerdrInstance(socket).ask("ping");
  execFileSync("/bin/sh", ["-c", 'until [ -s "$0" ]; do sleep 0.02; done', heard], { timeout: 4000 });
  expect(await asked).toEqual({ version: "1" });
});

test("the schema check finds a wrong type, a missing field and a misspelt option", ({ skip }) => {
  skip(!hasSchema, NO_SCHEMA);
  const request = (params) => faultOf({ schema: "request", message: { id: "a", method: "tab.create", params } });
  const reply = (result) => faultOf({ schema: "success_response", message: { id: "a", result } });
  expect([request({ label: "x" }), reply({ type: "pong", version: "1", protocol: 20 })]).toEqual([null, null]);
  for (const fault of [request({ label: 1 }), request({ lable: "x" }), reply({ type: "pong", version: "1" })])
    expect(fault).not.toBeNull();
});

test("the backend is tmux unless the settings say otherwise, and the variable overrides them", () => {
  const of = (toml, given) => backendOf(parseConfig(toml).config, { RADAR_CONTROL_BACKEND: given, HERDR_ENV: "1" });
  const herdr = '[daemon]\nbackend = "Herdr"';
  expect([of(""), of("", ""), of(herdr, "tmux")]).toEqual(["tmux", "tmux", "tmux"]);
  expect([of(herdr), of(herdr, ""), of("", " HERDR ")]).toEqual(["herdr", "herdr", "herdr"]);
  expect(() => of("", "herder")).toThrow(/RADAR_CONTROL_BACKEND is "herder", and must be tmux or herdr/);
  expect(parseConfig('[daemon]\nbackend = "screen"').problems).toEqual([expect.stringMatching(/tmux, herdr/)]);
});

test.each([
  [{}, "/h/.config/herdr/herdr.sock", "herdr"],
  [{ XDG_CONFIG_HOME: "/x", HERDR_SESSION: "default" }, "/x/herdr/herdr.sock", "herdr"],
  [{ HERDR_SESSION: "work" }, "/h/.config/herdr/sessions/work/herdr.sock", "herdr-work"],
  [{ HERDR_SESSION: "work", HERDR_SOCKET_PATH: "/run/h.sock" }, "/run/h.sock", "herdr"],
])("with %o the socket is %s", (env, socket, name) => {
  expect([herdrSocket({ HOME: "/h", ...env }), herdrName(socket)]).toEqual([socket, name]);
});

test("keys get Herdr's names", () => {
  const given = ["Enter", "Escape", "C-C", "alt+X", "BTab", "F5", "Y", "+", "ctrl++", "-", " ", "pgdn", "漢"];
  expect(given.map(herdrKey).join(" ")).toBe(
    "enter esc ctrl+c alt+X shift+tab f5 Y plus ctrl+plus - space pagedown 漢",
  );
});

test.each([
  ["pane_not_found", "pane_gone"],
  ["workspace_not_found", "pane_gone"],
  ["invalid_request", "unsupported"],
  ["invalid_key", "unsupported"],
  ["confirmation_required", "backend_refused"],
  ["timeout", "server_unresponsive"],
  ["internal_error", "server_unresponsive"],
])("Herdr's %s is %s", (code, ours) => {
  const line = JSON.stringify({ id: "", error: { code, message: "why" } });
  expect(() => decodeReply("pane.close", line)).toThrow(expect.objectContaining({ code: ours }));
});

test("any reply is read or refused in Radar's own words, and unknown fields are ignored", () => {
  const methods = fc.constantFrom(...Object.keys(RESULTS));
  const wrapped = fc.record({ result: fc.jsonValue(), error: fc.jsonValue() }, { requiredKeys: [] });
  const lines = fc.oneof(fc.string(), fc.json(), wrapped.map(JSON.stringify));
  const decodes = (method, line) => {
    try {
      decodeReply(method, line);
    } catch (error) {
      return error instanceof RadarError;
    }
    return typeof JSON.parse(line).result === "object";
  };
  fc.assert(fc.property(methods, lines, decodes), { seed: 11, numRuns: 500 });
  expect(decodeReply("ping", '{"result":{"version":"0.9.3","more":[]},"later":1}')).toEqual({ version: "0.9.3" });
});

test("a reply in pieces is whole, and an endless one, a hang-up and a file that is no socket are named", async () => {
  const answers = [
    (connection) => connection.write('{"result":{"vers', () => setImmediate(() => connection.end('ion":"1"}}\n'))),
    (connection) => connection.write(Buffer.alloc(17 << 20, "x")),
    (connection) => connection.end(),
    (connection) => connection.end(),
  ];
  const { socket, folder } = await listening((connection) => answers.shift()(connection));
  const herdr = new HerdrInstance(socket);
  expect(await herdr.ask("ping")).toEqual({ version: "1" });
  await expect(herdr.ask("ping")).rejects.toThrow("over 16 MiB");
  await expect(herdr.ask("ping")).rejects.toMatchObject({
    code: "server_unresponsive",
    message: expect.stringMatching(/hung up/),
  });
  const starting = new HerdrServer({ name: "herdr", socket, own: true }).start();
  await expect(starting).rejects.toMatchObject({ code: "server_unavailable" });
  writeFileSync(join(folder, "file"), "");
  expect(() => new HerdrInstance(join(folder, "file"))).toThrow("is not a socket");
});

test("a paste too large for Herdr sends none of its pieces", async () => {
  const { socket, heard } = await listening((connection) => connection.end('{"result":{}}\n'));
  const mux = new HerdrServer({ name: "herdr", socket, own: true });
  const pane = { serverBirth: new HerdrInstance(socket).birth, id: "w1:p1" };
  await expect(mux.paste(pane, ["first", '"'.repeat(512 << 10)], true)).rejects.toMatchObject({ code: "too_large" });
  await mux.paste(pane, ["fits"], true);
  expect(heard.map((request) => JSON.parse(request).params.text)).toEqual(["fits"]);
});

const MARKED = { tokens: { pi_herdsman_label: "docs" } };

test.each([
  ["a shell", {}, null, {}, [null, null]],
  ["a build with other tokens", { tokens: { pi_bg_running: "1" } }, null, { busy: true }, [null, null]],
  ["a shell with a worker's old marks", MARKED, null, {}, [null, null]],
  ["a marked program that Herdr does not know", MARKED, null, { busy: true }, ["managed", "managed"]],
  ["a marked Pi", { agent: "pi", ...MARKED }, null, {}, ["managed", "managed"]],
  ["a Pi marked in its record alone", {}, { agent: "pi", ...MARKED }, { launched: true }, ["managed", "managed"]],
  ["an unmarked Pi", {}, { agent: "Pi" }, {}, ["unverified", "unverified"]],
  ["a record of no kind", {}, {}, {}, ["unverified", "unverified"]],
  ["a Pi that Radar launched", {}, { agent: "pi" }, { launched: true }, ["occupied", null]],
  ["another kind", {}, { agent: "amp" }, {}, ["occupied", null]],
])("closing %s, without and with force", (_what, fields, record, facts, expected) => {
  const pane_id = "w1:p1";
  const panes = [{ pane_id, tab_id: "w1:t1", workspace_id: "w1", ...fields }];
  const snapshot = { workspaces: [], tabs: [], panes, agents: record ? [{ pane_id, ...record }] : [] };
  const { containment, dead } = panesIn(snapshot, new Map()).get(pane_id);
  expect([false, true].map((force) => protectionOf({ containment, force, ...facts }))).toEqual(expected);
  expect(dead).toBe(true);
});
