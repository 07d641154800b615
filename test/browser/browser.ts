// One Chromium for a file's tests, and a device of its own in it for each.
import { mkdtempSync, rmSync } from "node:fs";
import axe from "axe-core";
import { afterAll, expect, onTestFailed, onTestFinished, test } from "vitest";
import { findChromium, launchChromium } from "../../scripts/chromium.js";

export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1440, height: 900 } };

let started = null;

export function browserTest(name, body, timeout = 120_000) {
  test(name, { timeout }, ({ skip }) => {
    if (findChromium()) return body();
    if (process.env.RADAR_TEST_NEED_BROWSER) throw new Error("Chromium is missing, and these tests must run here.");
    skip("Chromium is not installed.");
  });
}

afterAll(async () => {
  if (!started) return;
  await (await started.browser).close();
  rmSync(started.home, { recursive: true, force: true, maxRetries: 5 });
});

/** A page that fails its test if it throws, breaks its content security policy, or asks another origin for anything. */
export async function openDevice(web, options = PHONE) {
  if (!started) {
    const home = mkdtempSync("/tmp/radar-browser-");
    started = { home, browser: launchChromium(home) };
  }
  const context = await (await started.browser).newContext({ baseURL: web.url, reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => request.url().includes(web.url) || faults.push(request.url()));
  let last = "";
  onTestFailed(() => console.log(last.slice(-3000)));
  onTestFinished(async () => {
    last = await page.locator("body").ariaSnapshot().catch(String);
    await context.close();
    expect(faults).toEqual([]);
  });
  const exactly =
    (role) =>
    (name, within = page) =>
      within.getByRole(role, { name, exact: true });
  return Object.assign(page, {
    button: exactly("button"),
    link: exactly("link"),
    box: exactly("textbox"),
    card: exactly("article"),
    sheet: page.getByRole("dialog"),
    shows: (text, within = page) => within.getByText(text).first().waitFor(),
    receipt: (text) => page.getByRole("log").getByText(text).waitFor(),
    place: () => decodeURIComponent(page.url().slice(web.url.length)),
  });
}

export async function pair(page, code) {
  await page.goto(`/pair#${code}`);
  await page.button("Pair this device").click();
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
  return page;
}

export async function accessibilityFaults(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`));
}

/**
 * Stands in for the one step that needs a vendor: the browser's push service gives `subscription`. `deliver` hands a
 * decrypted message to the real service worker and gives its notification, and `tap` has the worker hear a tap on it.
 */
export async function withPushService(page, subscription) {
  const context = page.context();
  await context.grantPermissions(["notifications"]);
  await page.addInitScript((made) => {
    const held = { ...made, toJSON: () => made, unsubscribe: async () => sessionStorage.clear() };
    PushManager.prototype.getSubscription = async () => (sessionStorage.subscribed ? held : null);
    PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
      if (applicationServerKey.length !== 65) throw new Error("That is no P-256 key.");
      sessionStorage.subscribed = true;
      return held;
    };
  }, subscription);
  const tools = await context.newCDPSession(page);
  let registration = null;
  tools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => (registration ??= registrations[0]));
  await tools.send("ServiceWorker.enable");
  const inWorker = (code, given) => context.serviceWorkers()[0].evaluate(code, given);
  return {
    async deliver(data) {
      const { registrationId, scopeURL } = registration;
      await tools.send("ServiceWorker.deliverPushMessage", { origin: new URL(scopeURL).origin, registrationId, data });
      // Asked for while one is still being drawn, Chromium takes it for closed and forgets it.
      await expect.poll(() => inWorker(() => self.shown?.length)).toBe(1);
      return inWorker(async () => {
        const [{ title, body }] = await self.registration.getNotifications();
        return { title, body };
      });
    },
    watch: () =>
      inWorker(() => {
        const show = self.registration.showNotification.bind(self.registration);
        self.shown = [];
        self.registration.showNotification = (...given) => show(...given).then(() => self.shown.push(given));
      }),
    tap: () =>
      inWorker(async () => {
        const [notification] = await self.registration.getNotifications();
        const event = new NotificationEvent("notificationclick", { notification });
        // Only an event of the browser's own may extend a worker's life, or give a window the focus.
        event.waitUntil = (promise) => promise.catch(() => {});
        self.dispatchEvent(event);
      }),
  };
}
