// What a multiplexer's own records say of who is in a pane. It protects the pane, and is never shown as an agent's state.

export interface Containment {
  /** `mayBeManaged`: it is of a kind that an owner can manage, or of none that is known. */
  occupant: { kind: string | null; mayBeManaged: boolean } | null;
  /** An owner has marked the pane: as a worker of a parent session, or without saying whose it is. */
  owner: "parent" | "unnamed" | null;
}

export interface CloseFacts {
  containment: Containment | undefined;
  /** Radar launched the agent in it, and so knows whose that is. */
  launched: boolean;
  /** Something other than a shell has its terminal. */
  busy: boolean;
  force: boolean;
}

/** Why a pane must stay. `force` overrides only the word of the multiplexer that some ordinary agent is there. */
export function protectionOf(facts: CloseFacts): "managed" | "unverified" | "occupied" | null {
  const { containment, launched, busy, force } = facts;
  const { occupant = null, owner = null } = containment ?? {};
  // Marks outlast the agent that set them.
  if (owner && (occupant || busy)) return "managed";
  if (!occupant) return null;
  if (occupant.mayBeManaged && !launched) return "unverified";
  return force ? null : "occupied";
}
