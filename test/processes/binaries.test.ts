import { existsSync, linkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { installNative, installText, link, startRig, WAIT } from "./rig.ts";

describe("a native program", () => {
  test("is stale once its file is replaced or deleted", async () => {
    const { bin, open } = startRig();
    const tool = installNative(join(bin, "tool"));
    const pane = await open(["tool", ...WAIT]);
    expect(await pane.binary()).toMatchObject({ verdict: "current", package: tool, detail: null });
    installNative(tool);
    expect(await pane.binary()).toMatchObject({ verdict: "stale", detail: expect.stringContaining("replaced") });
    rmSync(tool);
    expect(await pane.binary()).toMatchObject({ verdict: "stale", detail: expect.stringContaining("deleted") });
  });

  test("is stale when PATH's link moves on, unless it was chosen on purpose", async () => {
    const { home, bin, open } = startRig();
    const [old, next] = ["2.0.1", "2.1.0"].map((version) => installNative(join(home, "versions", version)));
    const entry = link(join(bin, "tool"), old);
    const pin = link(join(home, "pinned/tool"), old);
    const panes = [
      await open(["tool", ...WAIT]),
      await open([entry, ...WAIT], { program: entry }),
      await open([pin, ...WAIT], { program: pin }),
      await open([installNative(join(home, "checkout/tool")), ...WAIT]),
      await open([installNative(join(home, "checkout/unlisted")), ...WAIT]),
    ];
    const verdicts = () => Promise.all(panes.map((pane) => pane.binary().then((b) => b.reason ?? b.verdict)));
    expect(await verdicts()).toEqual(["current", "current", "current", "other_build", "no counterpart"]);
    link(entry, next);
    expect(await verdicts()).toEqual(["stale", "stale", "other_build", "other_build", "no counterpart"]);
    expect(await panes[0].binary()).toMatchObject({ running_root: old, installed_root: next });
  });

  test("is not compared with a wrapper, nor a shell with its script", async () => {
    const { home, fleet, open } = startRig();
    fleet.script("tool", `exec ${installNative(join(home, "real/tool"))} "$@"`);
    fleet.script("job", "read line");
    expect(await (await open(["tool", ...WAIT])).binary()).toMatchObject({ reason: "payload unknown" });
    expect(await (await open(["job"])).binary()).toMatchObject({ reason: "not the named program" });
  });
});

describe("in the Nix store", () => {
  test("another root is stale even at the same version", async () => {
    const { store, bin, open } = startRig();
    link(join(bin, "tool"), installNative(join(store, "aaaaaaaa-tool-1.0/bin/tool")));
    const pane = await open(["tool", ...WAIT]);
    expect(await pane.binary()).toMatchObject({ verdict: "current", package: "tool-1.0", exe: "bin/tool" });
    link(join(bin, "tool"), installNative(join(store, "bbbbbbbb-tool-1.0/bin/tool")));
    expect(await pane.binary()).toMatchObject({
      verdict: "stale",
      package: "tool-1.0 aaaaaaa",
      installed_package: "tool-1.0 bbbbbbb",
    });
  });

  test("Pi-Bolt is compared by its exact family, in both shapes, and nothing is run", async () => {
    const { home, store, bin, open } = startRig();
    const trap = `#!/bin/sh\ntouch ${home}/ran\n`;
    const entrypoint = (root, name = "pi-bolt") => installText(join(store, root, "bin", name), trap);
    const launcher = (target) => installText(join(store, "ccc-pi-bolt/bin/pi-bolt"), `${trap}exec ${target} "$@"\n`);
    const pane = await open([installNative(join(store, "aaa-pi-bolt-0.7.1/lib/pi-bolt/pi")), ...WAIT]);
    const withEntry = (target) => link(join(bin, "pi-bolt"), target) && pane.binary();
    const [same, rebuilt] = [entrypoint("aaa-pi-bolt-0.7.1"), entrypoint("bbb-pi-bolt-0.7.1")];
    const child = entrypoint("ddd-pi-bolt-child-0.7.1", "pi-bolt-child");

    link(join(bin, "pi"), rebuilt);
    link(join(bin, "pi-bolt-child"), child);
    expect(await pane.binary()).toMatchObject({ reason: "no counterpart", exe: "lib/pi-bolt/pi" });
    expect(await withEntry(same)).toMatchObject({ verdict: "current", package: "pi-bolt-0.7.1" });
    expect(await withEntry(rebuilt)).toMatchObject({ verdict: "stale" });
    expect(await withEntry(launcher(same))).toMatchObject({ verdict: "current" });
    expect(await withEntry(launcher(rebuilt))).toMatchObject({
      verdict: "stale",
      installed_root: join(store, "bbb-pi-bolt-0.7.1"),
    });
    const hop = link(join(store, "eee-pi-bolt-0.8/bin/pi-bolt"), rebuilt);
    for (const target of [child, hop, '"$PAYLOAD"', join(store, "fff-pi-bolt-0.9/bin/pi-bolt")])
      expect(await withEntry(launcher(target)), target).toMatchObject({ reason: "payload unknown" });
    expect(await withEntry(child)).toMatchObject({ reason: "payload unknown" });
    expect(existsSync(join(home, "ran"))).toBe(false);
  });
});

describe("a script run by node", () => {
  function installPackage(root, setUp = "") {
    installText(join(root, "package.json"), '{"name":"tool"}');
    installText(join(root, "dist/package.json"), "{}");
    const body = `#!/usr/bin/env node\n${setUp};console.log("ready");process.stdin.resume()`;
    return installText(join(root, "dist/cli.js"), body);
  }

  test.each([
    ["linux", ""],
    ["linux", "process.title='tool'"],
    ["macos", "process.title='tool'"],
  ])("is stale when npm installs over it (%s, %j)", async (platform, setUp) => {
    const { home, bin, open } = startRig(platform);
    const root = join(home, "lib/node_modules/tool");
    const entry = link(join(bin, "tool"), installPackage(root, setUp));
    const pane = await open([entry], { ready: true, program: entry });
    expect(await pane.binary()).toMatchObject({ verdict: "current", package: root, exe: "dist/cli.js" });
    await pane.aged();
    installText(join(root, "package.json"), '{"name":"tool","version":"2.0.0"}');
    expect(await pane.binary()).toMatchObject({ verdict: "stale" });
    rmSync(root, { recursive: true });
    expect(await pane.binary()).toMatchObject({ verdict: "stale", detail: expect.stringContaining("deleted") });
  });

  test("is not made stale by a new hard link, and a checkout is another build", async () => {
    const { home, bin, open } = startRig();
    const script = installPackage(join(home, "lib/node_modules/tool"));
    const entry = link(join(bin, "tool"), script);
    const pane = await open([entry], { ready: true });
    linkSync(script, join(home, "shared.js"));
    expect(await pane.binary()).toMatchObject({ verdict: "current" });
    const checkout = link(join(home, "dev/tool"), installPackage(join(home, "checkout")));
    expect(await (await open([checkout], { ready: true })).binary()).toMatchObject({ verdict: "other_build" });
  });

  test("whose link moves to an older package is stale only if it was read before", async () => {
    const { home, bin, open, newReports } = startRig();
    const [first, second] = ["1.0.0", "0.9.0"].map((version) => installPackage(join(home, "tool", version)));
    const entry = link(join(bin, "tool"), first);
    const pane = await open([entry], { ready: true, program: entry });
    expect(await pane.binary()).toMatchObject({ verdict: "current" });
    link(entry, second);
    expect(await pane.binary()).toMatchObject({ verdict: "stale", running_root: join(home, "tool/1.0.0") });
    expect(await pane.binary(newReports())).toMatchObject({ reason: "payload unknown" });
  });

  test("may hand over to a native program in its package", async () => {
    const { home, bin, open } = startRig();
    const root = join(home, "lib/node_modules/tool");
    const entry = link(join(bin, "tool"), installPackage(root));
    const pane = await open([installNative(join(root, "vendor/tool")), ...WAIT], { program: entry });
    expect(await pane.binary()).toMatchObject({ verdict: "current" });
  });
});
