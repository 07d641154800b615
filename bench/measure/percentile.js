/** By nearest rank, so that the result is always a sample. */
export function percentile(samples, rank) {
  return samples.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * samples.length) - 1];
}

export const spreadOf = (samples) => [Math.min(...samples), Math.max(...samples)];

/** A row's value, and the least and the most that were seen. */
export const ranked = (samples, rank) => ({ value: percentile(samples, rank), spread: spreadOf(samples) });
