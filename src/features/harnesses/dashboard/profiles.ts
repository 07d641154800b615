// The active profile narrows the tree to its harnesses. Other agents stay, and so does one that asks for something.

import { keyFor } from "../../../config/keys/keymap.ts";
import { offer } from "../../../dashboard/overlays/confirm.ts";
import { type Choice, pick } from "../../../dashboard/overlays/picker.ts";
import { operate, showMessage, whyOffline, withNotes } from "../../../dashboard/requests.ts";
import { type Action, type Dashboard, type DashboardFeature, type Step, slot } from "../../../dashboard/state.ts";
import { joined, plural } from "../../../model/words.ts";
import type { Profile } from "../protocol.ts";
import { harnessOf } from "./rows.ts";

export const SHOWS_ALL = slot("harnesses.all", false);

const activeIn = ({ sections }: Dashboard): Profile | undefined => sections.profiles?.find(({ active }) => active);

export function narrowedTo(state: Dashboard): string | null {
  return SHOWS_ALL.get(state) ? null : (activeIn(state)?.name ?? null);
}

function offerToStart(state: Dashboard, { name, harnesses }: Profile): Step {
  const stopped = (state.sections.harnesses ?? [])
    .filter((one) => harnesses.includes(one.name) && (one.state === "stopped" || one.state === "failed"))
    .map((one) => one.name);
  if (stopped.length === 0) return [state];
  return offer(state, {
    title: `Start ${plural(stopped.length, "stopped member")} of ${name}?`,
    verb: "Start",
    story: `${stopped.join(", ")}. Nothing is stopped either way.`,
    act: (later) =>
      operate(later, {
        doing: `Starting ${name}`,
        method: "radar.profile.use",
        params: { profile: name, start: true },
        done: ({ started, failed }) =>
          withNotes(
            `Started ${started.join(", ") || "nothing"}.`,
            failed.map(({ message }) => message),
          ),
      }),
  });
}

function use(state: Dashboard, name: string | null): Step {
  return operate(SHOWS_ALL.set(state, false), {
    doing: "Switching profile",
    method: "radar.profile.use",
    params: { profile: name },
    done: () => (name === null ? "No profile is active." : `Using ${name}.`),
    next: (later, { profile }) => (profile ? offerToStart(later, profile) : [later]),
  });
}

export const switchProfile: Action = {
  whyNot: (state) =>
    whyOffline(state) ??
    (state.sections.profiles?.length ? null : "There is no profile yet. Name one in a harness's form, under profiles."),
  run(state) {
    const choices = (state.sections.profiles ?? []).map(
      ({ name, description, harnesses, active, problem }): Choice => ({
        label: name,
        note: joined(plural(harnesses.length, "member"), active && "active", problem ?? description),
        choose: (later) => use(later, name),
      }),
    );
    const none: Choice = { label: "(none)", note: "show every harness", choose: (later) => use(later, null) };
    return [pick(state, { title: "Profiles", placeholder: "a profile", choices: [...choices, none] })];
  },
};

export const toggleAll: Action = {
  whyNot: (state) =>
    activeIn(state) ? null : `No profile is active. ${keyFor(state.keymap, "profiles")} chooses one.`,
  run(state) {
    const all = !SHOWS_ALL.get(state);
    return showMessage(SHOWS_ALL.set(state, all), all ? "Showing every harness." : `Showing ${activeIn(state)?.name}.`);
  },
};

export const PROFILES: DashboardFeature = {
  scope: narrowedTo,
  shows(state, agent) {
    const profile = agent.supervision && agent.host === "local" && agent.state !== "blocked" ? narrowedTo(state) : null;
    return profile === null || !!harnessOf(state, agent)?.profiles.includes(profile);
  },
};
