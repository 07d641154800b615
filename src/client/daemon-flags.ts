// What Node runs the daemon with. The build saves bytecode for exactly these.

// A small young generation keeps the daemon's memory low and flat.
// Its work comes in slivers, on which the optimiser and the collector's helper threads spend more than they save.
// The memory reducer wakes an idle daemon for 100 ms of compacting, to win some 2 MB.
// Left to itself, V8 lets garbage grow to three times what is in use before it collects.
export const DAEMON_FLAGS = [
  "--max-semi-space-size=1",
  "--no-opt",
  "--single-threaded-gc",
  "--no-memory-reducer",
  "--heap-growing-percent=100",
];
