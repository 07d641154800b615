import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { ROOT } from "../support/fleet.ts";
import { startWeb } from "../support/web.ts";
import { Folder, startRepository } from "../worktrees/repo.ts";
import { browserTest, DESKTOP, openDevice, pair } from "./browser.ts";
import { fromPairingToMerge } from "./journey.ts";
import { transcriptOf } from "./scene.ts";

const asking = (command) => ({ permission: { command, toolMs: 0 } });
const answersOf = async (agent) => (await agent.log("answer")).map(({ choice }) => choice);

/** A link whose frames can be lost, in either direction, before it is cut. */
async function faultyLink(page) {
  const link = { losesCalls: null, losesFrames: null, sent: [], cut: null };
  await page.routeWebSocket(/./, (near) => {
    const far = near.connectToServer();
    near.onMessage((text) => {
      link.sent.push(JSON.parse(text));
      if (link.sent.at(-1).method !== link.losesCalls) far.send(text);
    });
    far.onMessage((text) => link.losesFrames?.test(text) || near.send(text));
    link.cut = () => {
      Object.assign(link, { losesCalls: null, losesFrames: null });
      return Promise.all([near.close(), far.close()]);
    };
  });
  return Object.assign(link, { count: (method) => link.sent.filter((call) => call.method === method).length });
}

browserTest("a new phone pairs, launches, is pushed a request, approves, reads, reviews and merges", async () => {
  const { fleet, main } = startRepository();
  appendFileSync(join(fleet.home, ".profile"), "export SCRIPTED_WITNESSES=hooks,status,messages\n");
  await fromPairingToMerge(fleet, main, {
    ...{ kind: "claude", task: "Add a file [shell touch new.txt]", file: "new.txt", answer: "PONG" },
    onAsked: ({ cwd }) => new Folder(fleet, cwd).write({ "new.txt": "new\n" }),
  });
});

browserTest("an answer is exact, reaches another host, and is never replayed", async () => {
  const [fleet, there] = startFleets();
  const [api, far] = await Promise.all([fleet.launch("api"), there.launch("far")]);
  await addByCommand(fleet, "box", there);
  const web = await startWeb(fleet);
  const page = await openDevice(web);
  const link = await faultyLink(page);
  await pair(page, web.pairing.code);
  await page.shows("Nothing needs you");

  // A tap that lands as a card appears approves nothing, and a standing approval takes a second tap.
  await page.evaluate(() => {
    const watch = new MutationObserver(() => {
      const approve = document.querySelector(".request .primary");
      if (approve) watch.disconnect();
      approve?.click();
    });
    watch.observe(document, { childList: true, subtree: true });
  });
  await far.order(asking("rm -r build"));
  const card = page.card("box/far");
  await page
    .button("Yes, and always allow it", card.getByRole("group", { name: "Allows more than this once" }))
    .click();
  await page.button("Cancel", page.sheet).click();
  await page.button("No", card).click();
  await page.receipt("Answered box/far: No");
  expect(await answersOf(far)).toEqual([null]);

  // A lost answer stays lost.
  await api.order(asking("npm publish"));
  link.losesCalls = "radar.agent.answer";
  await page.button("Yes", page.card("api")).click();
  await expect.poll(() => link.count("radar.agent.answer")).toBe(2);
  await link.cut();
  await page.receipt("Answering api: Radar has no record of it");
  expect([link.count("radar.agent.answer"), await answersOf(api)]).toEqual([2, []]);
  await page.button("Dismiss receipt").click();

  // Neither an answer nor a key reaches a dialog that the page has not shown.
  await page.card("api").getByRole("link").click();
  await page.link("Screen").click();
  await page.shows("npm publish", page.getByRole("region", { name: "Screen" }));
  const size = () => fleet.tmux("radar", "list-panes", "-a", "-F", "#{pane_width}x#{pane_height}");
  const before = size();
  await page.button("Down").click();
  await page.receipt("Pressed Down");
  link.losesFrames = /^\{"push"/;
  await api.order(asking("rm -r ~"));
  await api.becomes({ dialog: { text: expect.stringContaining("rm -r ~") } });
  await page.button("Enter").click();
  await page.receipt("has a dialog that you have not seen");
  await page.button("Yes").click();
  await page.receipt("now shows another dialog");
  expect([await answersOf(api), size()]).toEqual([[], before]);
  await link.cut();
  await page.shows("rm -r ~", page.getByRole("region", { name: "Request" }));
  await page.button("Deny and say why").click();
  await page.box("What to do instead").fill("Leave my home alone");
  await page.button("Deny and send").click();
  await expect.poll(() => api.prompts()).toEqual(["Leave my home alone"]);
  expect(await answersOf(api)).toEqual([null]);

  // A question that takes several answers.
  const screen = readFileSync(join(ROOT, "test/screens/data/claude/blocked--question-several--80x24.txt"), "utf8");
  await api.order({ prompt: "[ask]" });
  await api.becomes({ reason: "question" });
  await api.order({ screen: screen.split("\n").slice(1) });
  const { dialog } = await api.becomes({ dialog: { multiple: true } });
  link.losesCalls = "radar.agent.answer";
  for (const name of ["API", "Docs"]) await page.getByRole("checkbox", { name }).check();
  await page.button("Answer in words").click();
  await page.box("Your answer").fill("and a CLI");
  await page.button("Send answer").click();
  await expect
    .poll(() => link.sent.findLast(({ method }) => method === "radar.agent.answer").params)
    .toMatchObject({ dialog: dialog.id, choice: "1,3", text: "and a CLI" });
});

browserTest("a prompt keeps its draft and goes in once, and what an agent says stays text", async () => {
  const { fleet, branchOff } = startRepository();
  const folder = await branchOff("api");
  const api = fleet.agent("api");
  const transcript = transcriptOf(fleet, await api.becomes({ session_id: expect.any(String) }));
  for (let count = 1; count <= 150; count++) transcript.asks(`Prompt ${count}.`);
  const web = await startWeb(fleet);
  const page = await openDevice(web, DESKTOP);
  const link = await faultyLink(page);
  await pair(page, web.pairing.code);
  await page.goto("/agents/api");
  await page.shows("Prompt 150.");
  await page.getByRole("region", { name: "Conversation" }).press("Home");
  await page.shows("Prompt 1.");

  const picture = join(ROOT, "dist/web/icon-192.png");
  await page.locator("input[type=file]").setInputFiles(picture);
  await page.getByAltText("Attached").waitFor();
  await page.box("Prompt").fill("Match this [hang]");
  link.losesFrames = /./;
  await page.box("Prompt").press("Control+Enter");
  await api.becomes("working");
  // Its receipt never came, so the draft is still there after a reload, and is sent again.
  link.losesFrames = null;
  await page.reload();
  expect(await page.box("Prompt").inputValue()).toBe("Match this [hang]");
  await page.button("Send").click();
  await page.receipt("api received your prompt");
  expect(await page.box("Prompt").inputValue()).toBe("");
  const [prompt, ...others] = await api.prompts();
  expect([others, (await api.get()).queued]).toEqual([[], 0]);
  expect(readFileSync(prompt.split("Attached picture: ")[1])).toEqual(readFileSync(picture));

  const html = '<img src="/x" onerror="document.title=1">';
  transcript.says(
    `**Bold** ${html} &constructor; [run](javascript:alert(1)) ![dot](http://127.0.0.1:${web.port}/dot.png)`,
  );
  const said = page.locator(".markdown");
  await page.shows(`${html} &constructor;`, said);
  const tags = await said.locator("*").evaluateAll((all) => all.map((one) => `${one.localName}${one.protocol ?? ""}`));
  expect(tags).toEqual(["p", "strong", "ahttp:"]);

  await page.box("Prompt").fill("Then this");
  await page.button("Send").click();
  await page.shows("Then this", page.getByRole("list", { name: "Queued prompts" }));
  await page.button("Cancel prompt").click();
  await page.receipt("Cancelled the prompt");
  await page.button("Interrupt").click();
  await page.receipt("api is now");
  expect(await api.prompts()).toHaveLength(1);

  // Comments go as one prompt, and work that changed after it was read is not merged.
  folder.write({ "b.txt": "one\n" });
  await page.link("Changes").click();
  await page.getByRole("button", { name: /\+ ?one/ }).click();
  await page.box("Comment").fill("Why one?");
  await page.button("Save comment").click();
  await page.button("Send 1 comment").click();
  await expect.poll(async () => (await api.prompts())[1]).toContain("b.txt:1\n> one\nWhy one?");
  await api.becomes("done");
  folder.write({ "b.txt": "two\u200b\u{e0041}\n" });
  await page.button("Finish").click();
  await page.receipt("has changed its work since you looked");
  await page.getByRole("button", { name: /\+ ?two‹U\+200B›‹U\+E0041›/ }).waitFor();

  await page.link("Conversation").click();
  await page.button("Actions").click();
  await page.button("Stop").click();
  await page.button("Stop", page.sheet).click();
  await page.receipt("Stopped api");
  await page.button("Start").click();
  await page.receipt("Started api");
  await api.becomes("idle");

  // A read-only phone: it opens with no network, catches up, cannot act, and forgets all when it is revoked.
  const phone = await pair(await openDevice(web), await web.code("--read-only"));
  await phone.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await phone.context().setOffline(true);
  await phone.reload();
  await phone.shows("Offline.");
  await api.order(asking("npm publish"));
  await phone.context().setOffline(false);
  await phone.shows("This device is read-only");
  expect(await phone.button("Yes").isDisabled()).toBe(true);
  const { devices } = await fleet.ok(["web", "devices"]);
  await fleet.ok(["web", "revoke", devices.find(({ read_only }) => read_only).id]);
  await phone.shows("Pair with Radar");
});

browserTest(
  "a queued prompt that is never taken comes back, and a comment in doubt is not sent again unasked",
  async () => {
    const { fleet, branchOff } = startRepository();
    (await branchOff("api")).write({ "b.txt": "one\n" });
    const api = fleet.agent("api");
    await api.order({ prompt: "[hang]" });
    await api.becomes("working");
    await fleet.call("radar.review.comment", { name: "api", path: "b.txt", text: "Why one?" });
    const web = await startWeb(fleet);
    const page = await openDevice(web);
    const sends = [];
    await page.routeWebSocket(/./, (near) => {
      const far = near.connectToServer();
      near.onMessage((text) =>
        text.includes("radar.review.send") ? sends.push(JSON.parse(text).params) : far.send(text),
      );
      far.onMessage((text) => near.send(text.replace('"state":"unsent"', '"state":"unconfirmed"')));
    });
    await pair(page, web.pairing.code);
    await page.goto("/agents/api/changes");
    await page.button("Send again").click();
    await page.shows("Send 1 comment again?");
    expect(sends).toEqual([]);
    await page.button("Send again", page.sheet).click();
    await expect.poll(() => sends).toMatchObject([{ again: true }]);

    await page.link("Screen").click();
    await page.box("Prompt").fill("Then this");
    await page.button("Send").click();
    await page.receipt("Queued your prompt");
    await expect.poll(() => page.box("Prompt").inputValue()).toBe("");
    await fleet.ok(["stop", "api"]);
    await page.receipt("did not get your prompt");
    await fleet.ok(["start", "api"]);
    await expect.poll(() => page.box("Prompt").inputValue()).toBe("Then this");
  },
);
