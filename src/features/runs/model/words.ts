// How a Run's results are put to the user.
export { duration, resultCell, resultWords } from "../../../model/checks.ts";

const VERDICTS = ["passed", "failed", "needs_review", "cancelled"];

export const isVerdict = (state: string): boolean => VERDICTS.includes(state);
