// The terminals that are attached through a viewer: what each shows, its ribbon, and its hops.

import { attachedKeys, keymapOf, ribbonKeys } from "../../config/keys/keymap.ts";
import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import { type Hop, hopFrom, type Intent, isHop, nowhereToHop } from "../../model/hop.ts";
import { type Ribbon, type RibbonFacts, ribbonOf } from "../../model/ribbon.ts";
import { attentionOrder, hasEnded, needsYou } from "../../model/state.ts";
import type { Caller, ClientInfo } from "../../mux/multiplexer.ts";
import type { Viewers } from "../../mux/viewers.ts";
import type { Params } from "../../protocol/methods.ts";
import type { ViewEnd } from "../../protocol/screens.ts";
import type { View } from "../../protocol/views.ts";
import { Debouncer } from "../../system/clock.ts";
import { sanitise } from "../../terminal/text.ts";
import { wake } from "../core.ts";
import { handle } from "../fleet/handles.ts";
import { clientAround, focus, markSeen } from "../lifecycle/viewing.ts";
import type { ServerWatch } from "../observe/server-watch.ts";
import type { Runtime } from "../runtime.ts";
import { farAgent, isShowable, remoteRow, remoteRows, type Shown, shownId, shownTarget, subjectOf } from "./shown.ts";
import { lookUp, running } from "./targets.ts";

const FLASH_MS = 180;
const NOTE_MS = 2000;
const RIBBON_DELAY_MS = 20;
/** How long a view's end is kept for a caller that has still to ask. */
const KEPT_MS = 10_000;

interface Attachment {
  id: string;
  shows: Shown;
  request: Pick<Params<"radar.view.open">, "caller" | "order" | "waits">;
  keys: RibbonFacts["keys"];
  ribbon: string;
  flash: { note: string | null; timer: NodeJS.Timeout } | null;
  intent: ViewEnd["intent"];
  /** Its client has been seen in it. */
  arrived: boolean;
  endedAt: number | null;
  onEnd: (() => void)[];
}

export class Attachments {
  private readonly own: ServerWatch;
  private readonly all = new Map<string, Attachment>();
  private readonly redraw: Debouncer;

  constructor(private readonly runtime: Runtime) {
    this.redraw = new Debouncer(runtime.clock, RIBBON_DELAY_MS, () => this.refreshAll());
    this.own = runtime.observer.servers.own;
    if (this.own.mux.viewers)
      this.own.mux.viewers.onIntent = (id, intent) => void this.obey(id, intent).catch(() => {});
    runtime.publisher.on("changed", () => this.refreshSoon());
  }

  private get viewers(): Viewers {
    if (this.own.mux.viewers) return this.own.mux.viewers;
    throw new RadarError("unsupported", `${this.own.mux.backend} cannot attach a terminal. Focus the pane instead.`);
  }

  async open(request: Params<"radar.view.open">, gone: AbortSignal): Promise<View> {
    const { mode, caller } = request;
    const far = farAgent(this.runtime, request);
    if (far) {
      if (mode === "focus")
        throw new RadarError("no_client", `${far.far.name} is on another machine. Use "radar attach" instead.`);
      await this.own.refresh();
      return this.attach(far, request, this.borrowedBy(caller), gone);
    }
    const named = lookUp(this.runtime, request);
    if (named.record?.sleep) await this.rouse(named.record);
    await (named.pane?.server ?? this.own).refresh();
    const shows = running(this.runtime, request);
    const { server } = shows.pane;
    const inside = clientAround(server, caller) !== "outside";
    const borrowed = this.borrowedBy(caller);
    const hasClient = server.clients.some(({ viewer }) => !viewer);
    const focuses = mode === "focus" || (!(server.mux.own && borrowed) && (inside || (mode === "open" && hasClient)));
    const view: View = focuses
      ? await focus(shows.pane, caller).then(() => ({ how: "switched", argv: [], id: null }))
      : await this.attach(shows, request, borrowed, gone);
    if (shows.record) markSeen(this.runtime, shows.record);
    return view;
  }

  async wait(id: string, gone: AbortSignal): Promise<ViewEnd | null> {
    const attachment = this.all.get(id);
    if (attachment?.endedAt === null) await new Promise<void>((resolve) => this.untilEnded(attachment, gone, resolve));
    return attachment ? { intent: attachment.intent, target: shownTarget(attachment.shows) } : null;
  }

  async close(id: string, status?: number): Promise<ViewEnd | null> {
    const attachment = this.all.get(id);
    if (!attachment) return null;
    await this.viewers.close(id);
    this.end(attachment);
    const intent = this.viewers.intentOf(status);
    return { intent: isHop(intent) ? "back" : intent, target: shownTarget(attachment.shows) };
  }

  isShowing(id: string): boolean {
    return [...this.all.values()].some(({ shows, endedAt }) => endedAt === null && shownId(shows) === id);
  }

  /** The servers have been listed. */
  listed(): void {
    if (this.own.status === "unavailable") return;
    for (const { viewer, pane } of this.own.clients) {
      const known = viewer === null ? undefined : this.all.get(viewer);
      if (known) known.arrived = true;
      // An earlier daemon opened it.
      const shown = viewer !== null && !known && this.runtime.places.paneAt(handle(this.own.mux, pane));
      if (!shown) continue;
      const shows = { record: this.runtime.places.agentIn(shown), pane: shown };
      this.all.set(viewer, { ...this.attachment(shows, {}), id: viewer, arrived: true });
    }
    for (const attachment of this.all.values()) {
      if (attachment.arrived && !this.clientOf(attachment)) this.end(attachment);
      if (attachment.endedAt !== null && this.runtime.clock.now() > attachment.endedAt + KEPT_MS)
        this.all.delete(attachment.id);
    }
    this.refreshSoon();
  }

  /** One that asks something as it starts is shown at once. */
  private async rouse(record: AgentRecord): Promise<void> {
    const asks = this.runtime.fleet.until(
      record,
      () => !record.sleep || this.runtime.observer.trackerOf(record)?.dialog(),
    );
    await Promise.race([wake(this.runtime, record), asks]);
  }

  /** Inside Radar's own server the caller's client borrows a viewer, so that the way back leads to the caller. */
  private borrowedBy(caller: Caller | undefined): ClientInfo | null {
    const around = clientAround(this.own, caller);
    return around !== "outside" && around ? around : null;
  }

  private async attach(
    shows: Shown,
    request: Params<"radar.view.open">,
    borrowed: ClientInfo | null,
    gone: AbortSignal,
  ): Promise<View> {
    await this.own.mux.start();
    const attachment = this.attachment(shows, request);
    const { id, argv } = await this.viewers.open(subjectOf(shows, this.runtime.paths), {
      keys: attachedKeys(keymapOf(this.runtime.settings.config.keys).keymap),
      ribbon: this.ribbonOf(attachment),
      borrowed,
      bare: request.bare,
      trueColour: request.true_colour ?? false,
    });
    this.all.set(id, Object.assign(attachment, { id }));
    if (borrowed) {
      await this.own.refresh();
      attachment.arrived = true;
      this.listed();
      return { how: "switched", argv, id };
    }
    // A dashboard that is killed leaves its tmux client running, and taking the keys meant for the shell.
    this.untilEnded(attachment, gone, () => gone.aborted && void this.close(id));
    return { how: "attach", argv, id };
  }

  private attachment(shows: Shown, request: Attachment["request"]): Attachment {
    const { keymap } = keymapOf(this.runtime.settings.config.keys);
    const nested = !!request.caller?.tmux && clientAround(this.own, request.caller) === "outside";
    const keys = ribbonKeys(keymap, nested);
    return {
      id: "",
      shows,
      request,
      keys,
      ribbon: "",
      flash: null,
      intent: "back",
      arrived: false,
      endedAt: null,
      onEnd: [],
    };
  }

  /** Calls `then` once, when the view or the connection has ended. */
  private untilEnded(attachment: Attachment, gone: AbortSignal, then: () => void): void {
    const finish = (): void => {
      gone.removeEventListener("abort", finish);
      attachment.onEnd = attachment.onEnd.filter((other) => other !== finish);
      then();
    };
    attachment.onEnd.push(finish);
    if (gone.aborted) finish();
    else gone.addEventListener("abort", finish);
  }

  private end(attachment: Attachment): void {
    if (attachment.endedAt !== null) return;
    attachment.endedAt = this.runtime.clock.now();
    for (const finish of attachment.onEnd) finish();
    void this.viewers.tidy().catch(() => {});
  }

  private clientOf({ id }: Attachment): ClientInfo | undefined {
    return this.own.clients.find(({ viewer }) => viewer === id);
  }

  private async leave(attachment: Attachment): Promise<void> {
    if (!this.clientOf(attachment)) await this.own.refresh();
    const client = this.clientOf(attachment);
    if (client) await this.viewers.leave(attachment.id, client.name);
  }

  private async obey(id: string, intent: Intent): Promise<void> {
    const attachment = this.all.get(id);
    if (!attachment) return;
    if (isHop(intent)) return this.runtime.lanes.run(id, () => this.hop(attachment, intent));
    if (!attachment.request.waits) return this.flash(attachment, "That key needs the dashboard: attach from there");
    attachment.intent = intent;
    await this.leave(attachment);
  }

  private async hop(attachment: Attachment, hop: Hop): Promise<void> {
    const order = hop === "next_urgent" ? this.urgent() : (attachment.request.order ?? this.defaultOrder());
    // Going round the fleet would wake all of it, so only one that needs the user is woken.
    const isAsleep = (id: string): boolean =>
      !!(this.runtime.fleet.byId(id)?.sleep ?? remoteRow(this.runtime, id)?.asleep);
    const usable = (id: string): boolean => (isAsleep(id) ? hop === "next_urgent" : this.showable(id) !== null);
    const next = hopFrom(order, shownId(attachment.shows), hop, usable);
    const sleeper = this.runtime.fleet.byId(next ?? "");
    if (sleeper?.sleep) {
      this.flash(attachment, `Waking ${sleeper.name}`);
      await this.rouse(sleeper).catch(() => {});
      if (!sleeper.run) return this.flash(attachment, `${sleeper.name} could not be woken`);
    }
    const shows = next === null ? null : this.showable(next);
    if (!shows) return this.flash(attachment, nowhereToHop(hop));
    const left = attachment.shows.pane;
    attachment.shows = shows;
    if (shows.pane && this.surrounds(shows.pane.server, attachment.request.caller)) {
      await this.leave(attachment);
      await focus(shows.pane, attachment.request.caller);
    } else {
      this.flash(attachment, null);
      await this.viewers.show(attachment.id, subjectOf(shows, this.runtime.paths), this.ribbonOf(attachment));
    }
    if (shows.record) markSeen(this.runtime, shows.record);
    if (!left) return;
    const panes = [...(left.server.inventory?.panes.values() ?? [])];
    if (panes.some(({ id, tab }) => tab === left.info.tab && id !== left.ref.id)) await this.viewers.tidy();
  }

  /** Shown inside itself, a server of the user's would mirror without end. */
  private surrounds(server: ServerWatch, caller: Caller | undefined): boolean {
    return !server.mux.own && clientAround(server, caller) !== "outside";
  }

  private showable(id: string): Shown | null {
    const far = remoteRow(this.runtime, id);
    if (far) return isShowable(far) ? { far } : null;
    const record = this.runtime.fleet.byId(id);
    const pane = record ? this.runtime.places.paneOf(record) : this.runtime.places.paneAt(id);
    return pane ? { record, pane } : null;
  }

  private urgent(): string[] {
    const { fleet, viewOf } = this.runtime;
    const here = fleet.all().flatMap((record) => (needsYou(record) ? viewOf(record) : []));
    return attentionOrder([...here, ...remoteRows(this.runtime)]).map(({ id }) => id);
  }

  private defaultOrder(): string[] {
    const records = this.runtime.fleet
      .all()
      .sort((a, b) => a.workspace.localeCompare(b.workspace) || a.createdAt - b.createdAt);
    return [...records, ...remoteRows(this.runtime)].map(({ id }) => id);
  }

  private flash(attachment: Attachment, note: string | null): void {
    clearTimeout(attachment.flash?.timer);
    const fade = (): void => {
      attachment.flash = null;
      this.refreshSoon();
    };
    attachment.flash = { note, timer: setTimeout(fade, note ? NOTE_MS : FLASH_MS) };
    this.refreshSoon();
  }

  private ribbonOf(attachment: Attachment, urgent = this.urgent()): Ribbon {
    const { shows, keys, flash } = attachment;
    const subject = shows.far ?? shows.record ?? sanitise(`${shows.pane?.info.tabName} ${shows.pane?.ref.id}`);
    const others = urgent.filter((id) => id !== shownId(shows)).length;
    const note = flash?.note ?? (shows.far?.stale ? "stale" : null);
    const ribbon = ribbonOf({ subject, others, keys, note, flash: flash !== null });
    attachment.ribbon = JSON.stringify(ribbon);
    return ribbon;
  }

  private refreshSoon(): void {
    if (this.all.size > 0) this.redraw.soon();
  }

  private refreshAll(): void {
    const urgent = this.urgent();
    for (const attachment of this.all.values())
      if (attachment.endedAt === null) this.refresh(attachment, urgent).catch(() => {});
  }

  private async refresh(attachment: Attachment, urgent: string[]): Promise<void> {
    const { record, pane, far } = attachment.shows;
    if (far) {
      const latest = remoteRow(this.runtime, far.id);
      if (!latest || hasEnded(latest.state)) return this.leave(attachment);
      attachment.shows = { far: latest };
    }
    // Its window may live on, with other panes or with the shell that started it.
    else if (record ? !record.run : !pane.server.paneAt(pane.ref)) return this.leave(attachment);
    const shown = attachment.ribbon;
    const ribbon = this.ribbonOf(attachment, urgent);
    if (attachment.ribbon !== shown) await this.viewers.setRibbon(attachment.id, ribbon);
  }
}
