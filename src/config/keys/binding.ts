export interface Binding<Action extends string = string> {
  action: Action;
  /** A key such as `ctrl-k`. While attached, also two keys in a row, with a space between. */
  keys: readonly string[];
  help: string;
  /** Its word on the hint line. */
  hint?: string;
}

/** `keys` are separated by commas. */
export function bind<const Action extends string>(
  action: Action,
  keys: string,
  help: string,
  hint?: string,
): Binding<Action> {
  return { action, keys: keys ? keys.split(",") : [], help, hint };
}

/** Other keys for some actions, by the part of the dashboard that holds the keyboard. */
export type Remapping = Record<string, Record<string, readonly string[]>>;

/** What a feature adds to the keys. `entries/keys.ts` lists them. */
export interface FeatureKeys {
  /** By context: one of the core's, or a new one. */
  bindings: Record<string, Binding[]>;
  /** In help they come before this action, which by default is `filter`. */
  before?: string;
  presets?: Record<string, Remapping>;
}
