// Asks every machine the same thing for as long as a view is open. Each answers by itself, so none waits for another.
import { leftOut, type Machine, machinesIn, outOfTouch } from "../client/machines.ts";
import { failureOf } from "./requests.ts";
import type { Dashboard, Want } from "./state.ts";

type Asking = (machine: Machine) => Want;

export const otherMachines = ({ sections }: Dashboard): Machine[] => machinesIn(sections).slice(1);

export const wantsOn = (machines: readonly Machine[], asking: Asking): Want[] =>
  machines.filter(({ reachable }) => reachable).map(asking);

/** A line for each other machine that is missing from the view. */
export function missingFrom(state: Dashboard, asking: Asking, hasAnswered: (host: string) => boolean): string[] {
  return otherMachines(state).flatMap((machine) => {
    const { host, reachable } = machine;
    if (!reachable) return outOfTouch(host);
    const failure = failureOf(state, asking(machine));
    if (failure) return leftOut(host, failure);
    return hasAnswered(host) ? [] : `Waiting for ${host}…`;
  });
}
