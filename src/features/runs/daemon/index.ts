// Wires Runs. They use the runtime's operations, and the runtime knows nothing of them.

import type { Feature } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import type { HandlersFor, Jobs } from "../../../daemon/server/handlers.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import type { Worktrees } from "../../worktrees/daemon/index.ts";
import { isOver } from "../model/judge.ts";
import type { RunRecord } from "../model/types.ts";
import type { RUN_PARAMS, RunResults } from "../protocol.ts";
import { alertRow, dropAlerts, raiseAlerts } from "./alerts.ts";
import { RunBook } from "./book.ts";
import { Driver } from "./driver.ts";
import { runMethods } from "./methods.ts";
import { orchestratorMethods } from "./orchestrator.ts";
import { Sessions } from "./sessions.ts";
import { Versions } from "./versions.ts";
import { RunViews } from "./views.ts";

const SHOWN_ENDED = 30;

export function createRuns(
  jobs: Jobs,
  worktrees: Worktrees,
): { feature: Feature; methods: HandlersFor<typeof RUN_PARAMS, RunResults> } {
  const book = new RunBook(jobs.db);
  const sessions = new Sessions(jobs, book);
  const driver = new Driver(book, sessions, worktrees, (run) => raiseAlerts(jobs.fleet, run));
  const views = new RunViews(jobs, { book, sessions, driver, worktrees });
  const parts = {
    book,
    sessions,
    driver,
    views,
    worktrees,
    versions: new Versions(book, worktrees.checkouts.scratches),
  };

  worktrees.guards.push(({ path }) => {
    const run = book
      .live()
      .find(({ attempts }) => attempts.some((attempt) => !isOver(attempt) && attempt.draft?.path === path));
    if (run)
      throw new RadarError(
        "run_live",
        `This is a Draft of Run ${run.id}, which goes on. Cancel it first: radar run cancel ${run.id}`,
      );
  });

  // An agent's record changes in several steps, so its Run is looked at once they are all done.
  const stirred = new Set<RunRecord>();
  let due = false;
  const catchUp = (): void => {
    for (const run of stirred) {
      stirred.delete(run);
      driver.advance(run);
      book.emit("changed", run);
    }
    due = false;
    jobs.publisher.setSection("runs", views.latest(SHOWN_ENDED));
  };
  const soon = (run?: RunRecord): void => {
    if (run) stirred.add(run);
    if (!due) setImmediate(catchUp);
    due = true;
  };
  const follow = ({ id }: AgentRecord): void => {
    const seat = book.seatOf(id);
    if (seat) soon(seat.run);
  };

  let runtime = "";
  const feature: Feature = {
    row(record) {
      const seat = book.seatOf(record.id);
      return {
        ...(seat && alertRow(record, seat)),
        run: seat
          ? { id: seat.run.id, name: seat.run.target.name, attempt: seat.attempt.number, role: seat.session.role }
          : null,
      };
    },
    async start() {
      jobs.fleet.follow(follow, follow);
      book.on("changed", (run) => {
        dropAlerts(jobs.fleet, run, (draft) => book.has(run) && !!worktrees.records.at(draft));
        soon();
      });
      worktrees.records.on("changed", (path) =>
        soon(book.all().find(({ attempts }) => attempts.some(({ draft }) => draft?.path === path))),
      );
      for (const run of book.all().filter(({ version }) => version)) {
        await parts.versions.publish(run).catch((error) => logFault("a Version could not be published", error));
        driver.end(run, { phase: "cancelled", reason: "another attempt was accepted" });
      }
      driver.start();
      catchUp();
    },
    listed() {
      const { status } = jobs.observer.servers.own;
      if (status !== runtime) for (const run of book.live()) soon(run);
      runtime = status;
    },
    tick: () => driver.tick(),
    close: () => driver.close(),
  };
  return { feature, methods: { ...runMethods(jobs, parts), ...orchestratorMethods(jobs, parts) } };
}
