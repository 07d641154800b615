// Loaded first by the campaign's copy of Radar, and by nothing else: a wall clock that jumps as clock.json says.
// As after a real step of the clock, timers are unmoved, and a file keeps the time at which it was written.
const fs = require("node:fs");

const file = `${__dirname}/clock.json`;
const RealDate = Date;
/** Each is `[real time, offset from then on]`. */
let jumps = JSON.parse(fs.readFileSync(file, "utf8"));
const descriptor = fs.openSync(file, "r");
const buffer = Buffer.alloc(1 << 16);
let readAt = 0;

// Through a descriptor that stays open, so that it works when the process has no more.
function shifted(time) {
  if (RealDate.now() !== readAt) {
    readAt = RealDate.now();
    try {
      jumps = JSON.parse(buffer.toString("utf8", 0, fs.readSync(descriptor, buffer, 0, buffer.length, 0)));
    } catch {
      // Caught in the middle of a write.
    }
  }
  return time + (jumps.findLast(([at]) => at <= time)?.[1] ?? 0);
}

const now = () => shifted(RealDate.now());
globalThis.Date = new Proxy(RealDate, {
  construct: (target, args) => new target(...(args.length > 0 ? args : [now()])),
  get: (target, key) => (key === "now" ? now : target[key]),
});

const { statSync } = fs;
fs.statSync = (...args) => {
  const stat = statSync(...args);
  return stat && Object.assign(stat, { mtimeMs: shifted(stat.mtimeMs) });
};
