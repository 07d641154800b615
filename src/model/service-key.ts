/** Names what one feature offers to the others. Its api.ts declares it. */
export interface ServiceKey<T> {
  name: string;
  /** Never set. It carries the type. */
  type?: T;
}
