export const script = [
  ["web --url http://example.com", 2, "error"],
  ["web pair", 1, "error"],
  ["web devices", 0, "devices"],
  ["web revoke phone", 1, "error"],
  ["notify test", 0, "channels"],
  ["notify log", 0, "notices"],
];
