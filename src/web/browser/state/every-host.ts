// Asks every machine the same thing for as long as a view is open. Each answers by itself, so none waits for another.
import { useEffect, useRef, useState } from "preact/hooks";
import { leftOut, machinesIn, onHost, outOfTouch } from "../../../client/machines.ts";
import { codeOf, messageOf } from "../../../model/errors.ts";
import type { Method, Params, Results } from "../../../protocol/methods.ts";
import { call, fleet, isLive } from "./link.ts";
import type { Query } from "./query.ts";

export interface Gathered<T> extends Query<[host: string, answer: T][]> {
  /** A line for each machine that is not among the answers. */
  missing: string[];
}

/** A machine is asked again when its `versionOn` changes. Its last answer stays on show meanwhile. */
export function useEveryHost<M extends Method>(
  method: M,
  params: Params<M>,
  versionOn: (host: string) => unknown,
): Gathered<Results[M]> {
  const key = JSON.stringify([method, params]);
  const machines = machinesIn(fleet.value.sections);
  const [held, setHeld] = useState(new Map<string, Query<Results[M]> & { key: string }>());
  /** The latest question to each host. */
  const asked = useRef(new Map<string, { about: string }>()).current;
  const live = isLive.value;
  useEffect(() => {
    for (const { host, reachable } of machines) {
      const question = { about: JSON.stringify([key, versionOn(host)]) };
      if (!live || !reachable) asked.delete(host);
      if (!live || !reachable || asked.get(host)?.about === question.about) continue;
      asked.set(host, question);
      const keep = (answer: Query<Results[M]>): void => {
        if (asked.get(host) === question) setHeld((all) => new Map(all).set(host, { key, ...answer }));
      };
      call(method, { ...params, ...onHost(host) }).then(
        (data) => keep({ data }),
        (error) => codeOf(error) !== "disconnected" && keep({ error: messageOf(error) }),
      );
    }
  });
  const answerOf = (host: string): Query<Results[M]> => (held.get(host)?.key === key && held.get(host)) || {};
  if (machines.length === 1) {
    const { data, error } = answerOf("local");
    return { data: data && [["local", data]], error, missing: [] };
  }
  const [answers, missing]: [[string, Results[M]][], string[]] = [[], []];
  for (const { host, reachable } of machines) {
    const { data, error } = answerOf(host);
    const name = host === "local" ? "This machine" : host;
    if (!reachable) missing.push(outOfTouch(host));
    else if (data) answers.push([host, data]);
    else missing.push(error ? leftOut(name, error) : `Waiting for ${host === "local" ? "this machine" : host}…`);
  }
  return { data: answers, missing };
}
