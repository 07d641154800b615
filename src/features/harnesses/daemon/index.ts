import type { Call, Feature, HandlersOf } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import { censorWords } from "../../../model/censor.ts";
import { codeOf, messageOf, RadarError, relayedError } from "../../../model/errors.ts";
import { noSuch } from "../../../model/names.ts";
import type { Results } from "../../../protocol/methods.ts";
import { HARNESSES } from "../api.ts";
import { addHarness, type Changes, editHarness, removeHarness, valuesOf } from "../config/edit.ts";
import { readPlain, rewrite } from "../config/file.ts";
import { BrokenFile, parseHarnesses } from "../config/parse.ts";
import { HARNESS_KINDS } from "../kinds.ts";
import type { Entry } from "../model/entries.ts";
import { isActive } from "../model/machine.ts";
import type { Harness } from "../protocol.ts";
import { Supervisor } from "./supervisor.ts";

export function createHarnesses(services: Services): Feature {
  const supervisor = new Supervisor(services);
  const { source, shared, memory } = supervisor;

  function operation<T>(call: Call, name: string | null, act: () => Promise<T>): Promise<T> {
    return services.operations.run(call, { name, agentId: null }, () =>
      act().catch((error) => {
        if (!(error instanceof BrokenFile)) throw error;
        throw relayedError(
          error.code,
          `Nothing was written, because ${source.path} must be fixed first: ${error.message}`,
        );
      }),
    );
  }

  /** A change may leave a fault that was there before, and may bring no new one. */
  async function save(given: string, set: Changes, change: (text: string) => string): Promise<{ harness: Harness }> {
    const name = given.normalize("NFC");
    const text = readPlain(source.path) ?? "";
    const entryIn = (version: string): Entry | undefined =>
      parseHarnesses(version, HARNESS_KINDS).entries.find((entry) => entry.name === name);
    const [before, after] = [entryIn(text), entryIn(change(text))];
    const fault = after?.faults.find(({ message }) => !before?.faults.some((old) => old.message === message));
    shared.planner.forgetLogins();
    const problem = after && (await shared.planner.problemOf(after));
    const isNew = !before || Object.keys(set).some((key) => problem?.startsWith(`${key} `));
    const refusal = fault?.message ?? (before ? null : supervisor.clashOf(name)) ?? (isNew ? problem : null);
    if (refusal) throw new RadarError("bad_harness", refusal);
    rewrite(source.path, change);
    supervisor.reload();
    return { harness: supervisor.view(supervisor.find(name)) };
  }

  async function remove(name: string): Promise<{ harness: Harness }> {
    const harness = supervisor.find(name);
    const view = supervisor.view(harness);
    rewrite(source.path, (text) => removeHarness(text, view.name));
    supervisor.reload();
    // After the stop that the reload put in its lane.
    await services.lanes.run(harness.stored.agent, async () => {
      const { record, entry } = harness;
      if (record && !record.run && !entry) services.fleet.remove(record);
    });
    return { harness: { ...view, state: harness.record?.run ? "stopping" : "stopped", started_at: null } };
  }

  async function use(given: string | null, start: boolean): Promise<Results["radar.profile.use"]> {
    const name = given?.normalize("NFC") ?? "";
    const { profiles } = supervisor.listing();
    const profile = given === null ? null : profiles.find((one) => one.name === name);
    if (profile === undefined) {
      const names = profiles.map((one) => one.name);
      throw noSuch("profile", name, names, "radar profile list");
    }
    if (profile?.problem) throw new RadarError("bad_profile", `The profile ${name} cannot be used: ${profile.problem}`);
    if (profile) memory.put("profile", name);
    else memory.remove("profile");
    supervisor.publish();
    const members = start ? (profile?.harnesses ?? []).map((member) => supervisor.find(member)) : [];
    const stopped = members.filter(({ stored: { job } }) => !isActive(job) && job.phase !== "waiting");
    const outcomes = await Promise.allSettled(stopped.map((harness) => harness.start({})));
    const started: string[] = [];
    const failed: { name: string; message: string }[] = [];
    for (const [index, { stored }] of stopped.entries()) {
      const outcome = outcomes[index];
      if (outcome?.status === "fulfilled") started.push(stored.name);
      else if (codeOf(outcome?.reason) !== "already_running")
        failed.push({ name: stored.name, message: messageOf(outcome?.reason) });
    }
    return { profile: profile && { ...profile, active: true }, started, failed };
  }

  services.provide(HARNESSES, { of: (record) => supervisor.row(record).harness });
  const methods: HandlersOf<"harness" | "profile"> = {
    "radar.harness.list": () => supervisor.current(),
    "radar.harness.get": async ({ harness: name }) => {
      await supervisor.current();
      const harness = supervisor.find(name);
      return {
        harness: supervisor.view(harness),
        values: valuesOf(harness.entry as Entry, source.declarations),
        runs: shared.history.of(harness.stored.name),
        logs: harness.log.folder,
      };
    },
    "radar.harness.logs": ({ harness, lines, cursor, follow = false }) => {
      const { log, record, censor } = supervisor.find(harness, true);
      if (!record) return { text: "", cursor: "0:0", more: false };
      const page = lines === undefined || cursor !== undefined ? log.page(cursor, follow) : log.tail(lines, follow);
      // The file's own mask does not know a value that a full-screen program has wrapped.
      return censorWords(page, censor);
    },
    "radar.harness.add": ({ harness, set }, call) =>
      operation(call, harness, () => save(harness, set, (text) => addHarness(text, harness, set))),
    "radar.harness.edit": ({ harness, set, was }, call) =>
      operation(call, harness, () => save(harness, set, (text) => editHarness(text, harness, set, was))),
    "radar.harness.remove": ({ harness }, call) => operation(call, harness, () => remove(harness)),
    "radar.profile.use": ({ profile, start = false }, call) => operation(call, profile, () => use(profile, start)),
  };
  return Object.assign(supervisor, { methods });
}
