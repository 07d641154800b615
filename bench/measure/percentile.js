/** By nearest rank, so that the result is always a sample. */
export function percentile(samples, rank) {
  return samples.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * samples.length) - 1];
}
