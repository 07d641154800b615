// What one feature hands another, to ask the user whether to land it.

/** Work that the user has before them. */
export interface ShownWork {
  /** As `radar.land` takes it, and as the user knows it. */
  name: string;
  title: string;
  into: string | null;
  /** What they were shown. Nothing else lands. */
  shown: { tree: string } | { revision: string } | null;
  changes: { files: number | null; added: number | null; removed: number | null } | null;
  underWay: boolean;
  warnings: string[];
}
