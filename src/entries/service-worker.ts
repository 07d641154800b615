// The browser client's service worker. It shows pushes, and keeps the app's own files for a start with no network.
// It never sees an answer from /api/.
import type { PushMessage } from "../web/contract.ts";

declare const self: ServiceWorkerGlobalScope;
/** Set by the build. */
declare const __ASSETS__: string[];

const CACHE = "radar";
const FILES = ["/", "/icon.svg", ...__ASSETS__];
/** A tunnel that is down may never answer. */
const PATIENCE_MS = 3000;

self.addEventListener("install", (event) => {
  event.waitUntil(
    caches
      .open(CACHE)
      .then((cache) => cache.addAll(FILES))
      .then(() => self.skipWaiting()),
  );
});

async function dropOldFiles(): Promise<void> {
  const cache = await caches.open(CACHE);
  for (const request of await cache.keys())
    if (!FILES.includes(new URL(request.url).pathname)) await cache.delete(request);
  await self.clients.claim();
}
self.addEventListener("activate", (event) => event.waitUntil(dropOldFiles()));

async function page(request: Request): Promise<Response> {
  const fetched = fetch(request);
  const late = new Promise<null>((resolve) => setTimeout(resolve, PATIENCE_MS, null));
  const fresh = await Promise.race([fetched.catch(() => null), late]);
  // A proxy answers 502 for a server that is down.
  return fresh && fresh.status < 500 ? fresh : ((await caches.match("/", { ignoreVary: true })) ?? fetched);
}

self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET") return;
  if (request.mode === "navigate") event.respondWith(page(request));
  else if (FILES.includes(new URL(request.url).pathname))
    event.respondWith(caches.match(request, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
});

/** Only ever a place in this app, whatever host the address names. */
function placeOf(address: string): string {
  const { pathname, search } = new URL(address, self.location.origin);
  return pathname.replace(/^\/+/, "/") + search;
}

function noticeIn(data: PushMessageData | null): PushMessage["notification"] & { path: string } {
  try {
    const { notification } = (data as PushMessageData).json() as PushMessage;
    return { ...notification, path: placeOf(notification.navigate) };
  } catch {
    // iOS ends a subscription whose pushes show nothing.
    return { title: "Radar", body: "Something needs you.", navigate: "/", tag: "radar", path: "/" };
  }
}

self.addEventListener("push", (event) => {
  const { title, body, tag, path } = noticeIn(event.data);
  // Without `renotify`, a notice that replaces an earlier one is silent.
  const options = { body, tag, renotify: !!tag, icon: "/icon-192.png", data: path };
  event.waitUntil(self.registration.showNotification(title, options));
});

async function show(path: string): Promise<unknown> {
  const [open] = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (!open) return self.clients.openWindow(path);
  open.postMessage({ open: path });
  return open.focus();
}

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data as string));
});
