/** How many ports a worktree has, from `RADAR_PORT` up. */
export const PORTS_IN_BLOCK = 10;

export const portVariables = (place: { port?: number | undefined } | undefined): Record<string, string> =>
  place?.port ? { RADAR_PORT: String(place.port) } : {};
