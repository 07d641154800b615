export const script = [
  ["host list", 0, "hosts"],
  ["host add box -- false", 1, "error"],
  ["host add box --no-wait -- false", 0, "host"],
  ["host reconnect box", 1, "error"],
  ["agent list --host box", 0, "agents"],
  ["doctor --host box", 1, "error"],
  ["host remove box", 0, "host"],
  ["agent list --host box", 1, "error"],
];
