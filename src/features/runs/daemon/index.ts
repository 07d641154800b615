// Wires Runs. They use the runtime's operations, and the runtime knows nothing of them.

import type { Feature } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { Debouncer } from "../../../system/clock.ts";
import { BUDGETS } from "../../budgets/api.ts";
import { SLEEP } from "../../sleep/api.ts";
import { WORKTREES } from "../../worktrees/api.ts";
import { RUNS } from "../api.ts";
import { isOver } from "../model/judge.ts";
import type { RunRecord } from "../model/types.ts";
import { alertRow, dropAlerts, raiseAlerts } from "./alerts.ts";
import { RunBook } from "./book.ts";
import { Driver } from "./driver.ts";
import { runMethods } from "./methods.ts";
import { orchestratorMethods, tokenFor } from "./orchestrator.ts";
import { briefOf, listRemoteRuns } from "./remote.ts";
import { runsService } from "./service.ts";
import { Sessions } from "./sessions.ts";
import { Versions } from "./versions.ts";
import { RunViews } from "./views.ts";

const SHOWN_ENDED = 30;

export function createRuns(services: Services): Feature {
  const worktrees = services.use(WORKTREES);
  const book = new RunBook(services.db);
  const sessions = new Sessions(services, book);
  const driver = new Driver(book, sessions, worktrees, (run) => raiseAlerts(services.fleet, run), services.clock);
  const views = new RunViews(services, { book, sessions, driver, worktrees });
  const versions = new Versions(book, worktrees.checkouts.scratches);
  const parts = { book, sessions, driver, views, worktrees, versions };
  services.provide(RUNS, runsService(parts));

  worktrees.guard(({ path }) => {
    const run = book
      .live()
      .find(({ attempts }) => attempts.some((attempt) => !isOver(attempt) && attempt.draft?.path === path));
    if (run)
      throw new RadarError(
        "run_live",
        `This is a Draft of Run ${run.id}, which is still active. Cancel it first: radar run cancel ${run.id}`,
      );
  });

  services.use(SLEEP).guard(({ id }) => {
    const seat = book.seatOf(id);
    return seat && !isOver(seat.attempt) && `it is part of Run ${seat.run.id}, which is still active`;
  });

  // A burst of events costs one look at each Run.
  const touched = new Set<RunRecord>();
  let hadRuns = false;
  const catchUp = (): void => {
    for (const run of touched) {
      touched.delete(run);
      driver.advance(run);
      book.emit("changed", run);
    }
    const shown = views.latest(SHOWN_ENDED);
    services.rows.setSection("runs", shown);
    hadRuns ||= shown.length > 0;
    if (hadRuns) services.rows.setSection("run_briefs", shown.map(briefOf));
  };
  const catchingUp = new Debouncer(services.clock, 0, catchUp);
  const soon = (run?: RunRecord): void => {
    if (run) touched.add(run);
    catchingUp.soon();
  };
  const follow = ({ id }: AgentRecord): void => {
    const seat = book.seatOf(id);
    if (seat) soon(seat.run);
  };

  listRemoteRuns(services);
  let runtime = "";
  return {
    methods: { ...runMethods(services, parts), ...orchestratorMethods(services, parts) },
    wire(record) {
      const run = book.seatOf(record.id)?.run;
      const usd = run?.target.budget;
      const group = run && (run.target.owner ?? { id: `run ${run.id}`, name: `Run ${run.target.name}` });
      if (group && usd) services.use(BUDGETS).join(record, { ...group, usd });
      return tokenFor(book, record.id);
    },
    row(record) {
      const seat = book.seatOf(record.id);
      return {
        ...(seat && alertRow(record, seat)),
        run: seat
          ? { id: seat.run.id, name: seat.run.target.name, attempt: seat.attempt.number, role: seat.session.role }
          : null,
      };
    },
    rowNames: { run: { id: true } },
    async start() {
      services.fleet.follow(follow, follow);
      book.on("changed", (run) => {
        dropAlerts(services.fleet, run, (draft) => book.has(run) && !!worktrees.records.at(draft));
        soon();
      });
      worktrees.records.on("changed", (path) =>
        soon(book.all().find(({ attempts }) => attempts.some(({ draft }) => draft?.path === path))),
      );
      for (const run of book.all().filter(({ version }) => version)) {
        await versions.publish(run).catch((error) => logFault("a Version could not be published", error));
        driver.end(run, { phase: "cancelled", reason: "another attempt was accepted" });
      }
      driver.start();
      catchUp();
    },
    listed() {
      const { status } = services.observer.servers.own;
      if (status !== runtime) for (const run of book.live()) soon(run);
      runtime = status;
    },
    tick: () => driver.tick(),
    close: () => driver.close(),
  };
}
