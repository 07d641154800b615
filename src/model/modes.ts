// The permission modes that an agent has shown: each once, with the present one last.

/** Stands for whatever an agent that was started by hand had before Radar saw it. */
export const UNSEEN_MODE = "";

export const withMode = (shown: readonly string[], mode: string): string[] => [
  ...shown.filter((other) => other !== mode),
  mode,
];

/**
 * The mode that was chosen in the session, if a start would allow more. `order` is narrowest first. `given` is the
 * mode that its flags name; without one its settings decide, and may allow as much as it has ever shown.
 */
export function narrowedTo(order: readonly string[], shown: readonly string[], given?: string): string | null {
  const present = shown.at(-1);
  if (!present || shown.length < 2) return null;
  const atStart = given === undefined ? shown : [given];
  return atStart.some((mode) => order.indexOf(mode) > order.indexOf(present)) ? present : null;
}
