// The service worker, and this device's subscription to pushes.
import { effect, signal } from "@preact/signals";
import type { Session, Subscription } from "../../contract.ts";
import { post } from "./http.ts";
import { isLive, session } from "./link.ts";
import { go } from "./router.ts";

/** `insecure`: the page is not on HTTPS. `install`: iOS gives pushes only to an app on the Home Screen. */
export const pushState = signal<"unknown" | "insecure" | "install" | "unsupported" | "denied" | "off" | "on">(
  "unknown",
);

export const isIosTab = (): boolean => (navigator as { standalone?: boolean }).standalone === false;

const bytesOf = (key: string): Uint8Array<ArrayBuffer> =>
  Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));

const manager = async (): Promise<PushManager> => (await navigator.serviceWorker.ready).pushManager;

async function subscribe({ push_key }: Session): Promise<void> {
  const pushes = await manager();
  // One that the server does not hold was dropped by its service, or made for another key.
  await (await pushes.getSubscription())?.unsubscribe();
  const made = await pushes.subscribe({ userVisibleOnly: true, applicationServerKey: bytesOf(push_key) });
  const { endpoint, keys } = made.toJSON();
  await post("/api/push", { subscription: { endpoint, keys } as Subscription }).catch(async (error) => {
    await made.unsubscribe();
    throw error;
  });
  pushState.value = "on";
}

/** Only from a tap. */
export async function turnOnPush(): Promise<void> {
  const permission = await Notification.requestPermission();
  if (permission === "denied") pushState.value = "denied";
  if (permission === "granted" && session.value) await subscribe(session.value);
}

export async function turnOffPush(): Promise<void> {
  await post("/api/push", { subscription: null });
  await (await (await manager()).getSubscription())?.unsubscribe();
  pushState.value = "off";
}

/** A subscription can lapse at either end without a word, so the two are compared at each connection. */
async function check(current: Session): Promise<typeof pushState.value> {
  if (!isSecureContext) return "insecure";
  if (!("serviceWorker" in navigator)) return "unsupported";
  await navigator.serviceWorker.register("/sw.js");
  if (!("PushManager" in window)) return isIosTab() ? "install" : "unsupported";
  if (Notification.permission !== "granted") return Notification.permission === "denied" ? "denied" : "off";
  const endpoint = (await (await manager()).getSubscription())?.endpoint ?? null;
  if (endpoint === current.push_endpoint) return endpoint ? "on" : "off";
  return subscribe(current).then(
    () => "on",
    () => "off",
  );
}

export function startPush(): void {
  navigator.serviceWorker?.addEventListener("message", ({ data }) => go((data as { open: string }).open));
  navigator.serviceWorker?.startMessages();
  // Only once the inbox shows, since installing fetches the whole app.
  effect(() => {
    const current = isLive.value && session.peek();
    if (current)
      check(current)
        .catch(() => "unsupported" as const)
        .then((state) => {
          pushState.value = state;
        });
  });
}
