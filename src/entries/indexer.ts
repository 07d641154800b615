// The process that builds the history's index. It is sent one question, reports its progress, answers and exits.

import { once } from "node:events";
import { indexAndAnswer } from "../features/conversations/history/answer.ts";
import type { IndexerReport, Question } from "../features/conversations/history/types.ts";
import { codeOf, messageOf } from "../model/errors.ts";

export async function runIndexer(): Promise<void> {
  const report = (message: IndexerReport): void => void process.send?.(message, undefined, undefined, () => {});
  process.on("disconnect", () => process.exit());
  const [question] = (await once(process, "message")) as [Question];
  await indexAndAnswer(question, (progress) => report({ progress })).then(
    (history) => report({ history }),
    (error) => report({ error: { code: codeOf(error), message: messageOf(error) } }),
  );
}
