// `npm start`: sets the checkout up, then becomes `radar`, in the directory where npm was run.
import { join } from "node:path";
import { root } from "./dependencies.js";
import "./setup.js";

const { env } = process;
process.chdir(env.INIT_CWD ?? root);

// Agents inherit this environment, and what npm added to it would point their own npm at this checkout.
for (const name of Object.keys(env)) if (/^(npm_|INIT_CWD$|NODE$|COLOR$)/.test(name)) delete env[name];
const folders = (env.PATH ?? "").split(":");
env.PATH = folders.slice(folders.findIndex((folder) => folder.endsWith("node-gyp-bin")) + 1).join(":");

process.argv[1] = join(root, "dist", "radar.js");
await import("../dist/radar.js");
