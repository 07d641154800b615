/** How many cases a costly property gets: a quarter under `npm run test:fast`, and all of them otherwise. */
export const runs = (all) => (process.env.npm_lifecycle_event === "test:fast" ? Math.ceil(all / 4) : all);
