// The web client's own link and fold, run in Node with just enough of a browser around them.
import { fileURLToPath } from "node:url";
import { build, stop } from "esbuild";
import { WebSocket } from "ws";

const ENTRY = fileURLToPath(new URL("../../../src/web/browser/state/link.ts", import.meta.url));

const storage = (token) => ({
  name: "storage",
  setup: ({ onLoad }) =>
    onLoad({ filter: /browser.state.(token|kept)\.ts$/ }, () => ({
      contents: `export const readToken = async () => ${JSON.stringify(token)};
        export const forgetToken = async () => {}, forgetAllKept = () => {};`,
    })),
});

export const postFrom = (origin, route, options) =>
  fetch(origin + route, { ...options, headers: { ...options.headers, origin } });

/** Returns what link.ts exports, and `page`, whose `socket` is the latest that it opened. */
export async function openPage(origin, token) {
  const options = { entryPoints: [ENTRY], bundle: true, format: "cjs", write: false, plugins: [storage(token)] };
  const [{ text }] = (await build(options)).outputFiles;
  await stop();
  const page = { socket: null };
  const globals = {
    module: {},
    // A hidden page sets no timer to try again, so the campaign decides when it does.
    document: { hidden: true },
    location: { origin },
    fetch: (route, init) => postFrom(origin, route, init),
    WebSocket: class extends WebSocket {
      constructor(url, protocols) {
        super(url, protocols, { origin });
        page.socket = this.on("error", () => {});
      }
    },
  };
  new Function(...Object.keys(globals), text)(...Object.values(globals));
  return { ...globals.module.exports, page };
}
