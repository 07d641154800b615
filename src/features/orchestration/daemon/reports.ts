// Tells another machine of the workers that its agents have here. The request is held until there is news.

import { EventEmitter, once } from "node:events";
import type { Handlers } from "../../../daemon/feature.ts";
import { hash } from "../../../system/digest.ts";
import { eventOf, type Notice } from "../model/notices.ts";
import { isRemoteKey, remoteKey } from "../model/scope.ts";
import type { Report } from "../protocol.ts";
import type { OrchestrationParts } from "./parts.ts";

const originOf = ({ worker, about, key, at }: Notice): string => hash(`${worker} ${about} ${key} ${at}`, 16);

export function reportMethods(parts: OrchestrationParts): Pick<Handlers, "radar.workers.report"> {
  const { services, family, mail, completions } = parts;
  const changes = new EventEmitter().setMaxListeners(0);
  const touch = (parent = ""): void => void (isRemoteKey(parent) && changes.emit("changed"));
  services.fleet.subscribe(({ record }) => touch(family.edgeOf(record.id)?.parent));
  mail.on("changed", touch);

  function report(key: string, atOnce: boolean): Report {
    const parent = remoteKey(key);
    const [record] = family.workersOf(parent);
    const [waiting, event] = [mail.noticesFor(parent), record && eventOf(record)];
    return {
      key,
      worker: record
        ? {
            ...{ id: record.id, name: record.name, running: !record.end },
            // A result on its way counts too, or its parent would read `done` just before the message.
            busy: completions.isBusy(record) || waiting.length > 0,
            event: event ? `${event.about} ${event.key}` : null,
          }
        : null,
      notices: (atOnce || !record ? waiting : mail.due(parent)).map((one) => ({ ...one, origin: originOf(one) })),
    };
  }

  return {
    "radar.workers.report": async ({ workers, version: known, at_once = false }, { connection: { closed } }) => {
      for (const { key, taken, heard } of workers) {
        const isTaken = (notice: Notice): boolean => taken.includes(originOf(notice));
        if (mail.noticesFor(remoteKey(key)).some(isTaken))
          mail.edit(remoteKey(key), (notices) => notices.filter((notice) => !isTaken(notice)));
        completions.setHeard(remoteKey(key), heard);
      }
      for (;;) {
        const reports = workers.map(({ key }) => report(key, at_once));
        const version = hash(JSON.stringify(reports), 16);
        if (version !== known || closed.aborted) return { reports, version };
        await once(changes, "changed", { signal: closed }).catch(() => {});
      }
    },
  };
}
