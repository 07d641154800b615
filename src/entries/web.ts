// What `radar web` runs. It is bundled on its own, so that no other process loads an HTTP server.

export { startServer } from "../web/server/server.ts";
