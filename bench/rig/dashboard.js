// An open dashboard, and what a person would read off it.
import { RADAR } from "./installation.js";
import { Terminal } from "./terminal.js";

/** The header's tally, such as `{ idle: 49, working: 1 }`. */
function countsIn([header]) {
  return Object.fromEntries(
    Array.from(header.matchAll(/(\d+) ([a-z]+)/g), ([, count, state]) => [state, Number(count)]),
  );
}

/** A row says its state in a word, except for work, which is a turning Braille mark. */
function rowPattern(name, state) {
  return new RegExp(state === "working" ? ` [\u2801-\u28ff] . ${name} ` : ` . . ${name} +${state}`);
}

export class Dashboard extends Terminal {
  constructor(installation, { name = "dashboard", peek = false } = {}) {
    super(installation, name, [installation.node, RADAR]);
    if (!peek) this.showsText("Fleet · current").then(() => this.type("d"));
  }

  showsCount(state, count) {
    return this.shows(`${count} ${state}`, (lines) => (countsIn(lines)[state] ?? 0) === count);
  }

  showsTotal(total) {
    const sum = (lines) => Object.values(countsIn(lines)).reduce((a, b) => a + b, 0);
    return this.shows(`${total} agents`, (lines) => sum(lines) === total);
  }

  showsState(name, state) {
    const pattern = rowPattern(name, state);
    return this.shows(`${name} ${state}`, (lines) => lines.some((line) => pattern.test(line)));
  }
}
