// A stand-in for a Herdr 0.8.2 server: stand-in.js SOCKET TRANSCRIPT TMUX TMUX_SOCKET
// It writes every line of its socket, in both directions, to the transcript. Its parent gives it orders over IPC.
import { appendFileSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { Session } from "./stand-in-session.js";
import { Terminals } from "./stand-in-terminals.js";

const [socket, transcript, tmux, tmuxSocket] = process.argv.slice(2);
const MAX_REQUEST_BYTES = 1 << 20;
const REPLAYED = 512;

const history = [];
const subscribers = new Map();
const connections = new Set();
/** Methods that are carried out, and then hung up on. */
const cutOff = new Set();
let listener = null;

const note = (schema, message) => appendFileSync(transcript, `${JSON.stringify({ schema, message })}\n`);

function send(connection, schema, message) {
  note(schema, message);
  connection.write(`${JSON.stringify(message)}\n`);
}

function offer(connection, event) {
  if (subscribers.get(connection).includes(event.event)) send(connection, "event", event);
}

const session = new Session(new Terminals(tmux, tmuxSocket), socket, (type, data) => {
  const event = { event: type, data: { type, ...data } };
  history.push(event);
  for (const connection of subscribers.keys()) offer(connection, event);
});

function serve(connection, line) {
  if (Buffer.byteLength(line) > MAX_REQUEST_BYTES) return connection.destroy();
  const request = JSON.parse(line);
  const { id, method, params } = request;
  note("request", request);
  if (method === "events.subscribe") {
    send(connection, "success_response", { id, result: { type: "subscription_started" } });
    subscribers.set(
      connection,
      params.subscriptions.map(({ type }) => type.replace(".", "_")),
    );
    for (const event of history.slice(-REPLAYED)) offer(connection, event);
    return;
  }
  try {
    const result = session.answer(method, params);
    if (!cutOff.delete(method)) send(connection, "success_response", { id, result });
  } catch ({ code = "internal_error", message }) {
    send(connection, "error_response", { id, error: { code, message } });
  }
  connection.end();
}

function accept(connection) {
  connections.add(connection);
  connection.on("close", () => connections.delete(connection) && subscribers.delete(connection));
  createInterface({ input: connection })
    .on("error", () => {})
    .once("line", (line) => serve(connection, line));
  connection.on("error", () => {});
}

const ORDERS = {
  /** After `leave`, this is a handoff: the same processes, behind a new socket and under new terminal ids. */
  listen() {
    for (const pane of session.panes) pane.terminalId += "+";
    return new Promise((resolve) => (listener = createServer(accept).listen(socket, resolve)));
  },
  leave() {
    for (const connection of connections) connection.destroy();
    return new Promise((resolve) => listener.close(resolve));
  },
  cutOff: (method) => cutOff.add(method),
  /** What a person would do in Herdr's own screen. */
  set: (kind, id, fields) => Object.assign(session.find(kind, id), fields),
};

process.on("message", async ([order, ...args]) => {
  await ORDERS[order](...args);
  process.send(order);
});
process.on("disconnect", () => process.exit());
// Herdr announces a program's end by itself.
setInterval(() => session.sync(), 500);
