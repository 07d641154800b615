import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { startWeb } from "../support/web.ts";

test("a device pairs, follows the fleet and prompts an agent under its own name, until it is revoked", async () => {
  const fleet = startFleet();
  const web = await startWeb(fleet);
  const phone = await web.pair("phone");
  const page = await phone.connect();
  expect(page.frames[0].push.type).toBe("snapshot");

  await fleet.launch("api");
  await expect.poll(() => JSON.stringify(page.frames)).toContain('"name":"api"');
  const prompt = () => page.call("radar.agent.prompt", { agent: "api", text: "hello" }, "once");
  expect((await prompt()).result.delivery.id).toBe("once");
  await prompt();
  expect((await fleet.radar(["op", "list"])).stdout.match(/device phone/g)).toHaveLength(1);

  await fleet.ok(["web", "revoke", "phone"]);
  expect(await page.closed).toBe(4401);
  expect((await phone.post("/api/session")).status).toBe(401);
});
