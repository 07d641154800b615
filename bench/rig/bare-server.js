// The least that a Node server can do with a request: parse it and answer. Run with the socket's path.
import { createServer } from "node:net";

const answer = (line) => `${JSON.stringify({ id: JSON.parse(line).id, result: {} })}\n`;
createServer((socket) => socket.on("data", (line) => socket.write(answer(line))).on("error", () => {})).listen(
  process.argv[2],
  () => console.log("listening"),
);
// Ends with the benchmark, however that ends.
process.stdin.on("end", () => process.exit()).resume();
