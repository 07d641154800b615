/** A value, or why there is none. What was not measured is never zero. */
export type Reading<T> = { value: T; reason: null } | { value: null; reason: string };

/** With `lower_bound`, `reason` says what the value leaves out. */
export type Sum = { value: number | null; lower_bound: boolean; reason: string | null };

export const measured = <T>(value: T): Reading<T> => ({ value, reason: null });
export const unmeasured = (reason: string): Reading<never> => ({ value: null, reason });
