// Who spends for whom. An agent's entry outlasts its record, for as long as any agent in its tree is left.

export interface Entry {
  /** An agent's id, or a group's. */
  id: string;
  name: string;
  parent: string | null;
  /** The budget for it and all beneath it. */
  usd: number | null;
  /** What it has spent by itself, as far as that has a price. */
  spent: number;
  unpriced: string[];
}

export interface Standing {
  usd: number;
  spent: number;
  unpriced: string[];
}

export class Tree {
  private readonly entries = new Map<string, Entry>();
  private readonly children = new Map<string | null, Set<Entry>>();

  constructor(entries: readonly Entry[]) {
    for (const entry of entries) this.put(entry);
  }

  get(id: string | null): Entry | undefined {
    return id === null ? undefined : this.entries.get(id);
  }

  roots(): Entry[] {
    return [...(this.children.get(null) ?? [])];
  }

  put(entry: Entry): void {
    const old = this.entries.get(entry.id);
    if (old && old.parent === entry.parent) return void Object.assign(old, entry);
    if (old) this.remove(old);
    this.entries.set(entry.id, entry);
    this.children.set(entry.parent, (this.children.get(entry.parent) ?? new Set<Entry>()).add(entry));
  }

  remove(entry: Entry): void {
    this.entries.delete(entry.id);
    const siblings = this.children.get(entry.parent);
    if (siblings?.delete(entry) && siblings.size === 0) this.children.delete(entry.parent);
  }

  /** Its entry, and each one above it. */
  line(id: string): Entry[] {
    const line = new Set<Entry>();
    for (let entry = this.get(id); entry && !line.has(entry); entry = this.get(entry.parent)) line.add(entry);
    return [...line];
  }

  /** The entry and all beneath it, nearest first. */
  members(entry: Entry): Entry[] {
    const members = new Set([entry]);
    for (const { id } of members) for (const child of this.children.get(id) ?? []) members.add(child);
    return [...members];
  }

  /** The entries whose budgets cover it, nearest first. */
  covering(id: string): Entry[] {
    return this.line(id).filter(({ usd }) => usd !== null);
  }

  standing(entry: Entry): Standing {
    const members = this.members(entry);
    return {
      usd: entry.usd ?? Number.POSITIVE_INFINITY,
      // To a millionth of a cent, so that 0.1 and 0.2 make 0.3.
      spent: Number(members.reduce((sum, { spent }) => sum + spent, 0).toFixed(8)),
      unpriced: [...new Set(members.flatMap(({ unpriced }) => unpriced))],
    };
  }
}
