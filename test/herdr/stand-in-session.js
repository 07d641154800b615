// The stand-in's workspaces, tabs and panes, and the methods of Herdr's socket that act on them.
import { randomUUID } from "node:crypto";

const AREA = { x: 0, y: 0, width: 120, height: 40 };

function refuse(code, message) {
  throw Object.assign(new Error(message), { code });
}

export class Session {
  workspaces = [];
  tabs = [];
  panes = [];
  focused = null;
  made = 0;

  constructor(terminals, socket, emit) {
    Object.assign(this, { terminals, socket, emit });
  }

  find(kind, id) {
    return this[`${kind}s`].find((one) => one.id === id) ?? refuse(`${kind}_not_found`, `${kind} ${id} not found`);
  }

  /** Drops the panes whose programs have ended, and reads the others. */
  sync() {
    this.facts = this.terminals.facts();
    for (const pane of this.panes.filter(({ terminal }) => !this.facts.has(terminal))) this.drop(pane, "pane_exited");
  }

  drop(pane, event) {
    this.panes = this.panes.filter((other) => other !== pane);
    this.prune();
    this.emit(event, { pane_id: pane.id, workspace_id: pane.tab.workspace.id });
  }

  prune() {
    this.tabs = this.tabs.filter((tab) => this.panes.some((pane) => pane.tab === tab));
    this.workspaces = this.workspaces.filter((workspace) => this.tabs.some((tab) => tab.workspace === workspace));
    if (!this.panes.includes(this.focused)) this.focused = this.panes[0] ?? null;
  }

  addWorkspace(label) {
    const workspace = { id: `w${++this.made}`, label: label ?? "shell", tabs: 0, panes: 0 };
    this.workspaces.push(workspace);
    return workspace;
  }

  addTab(workspace, label) {
    const tab = { id: `${workspace.id}:t${++workspace.tabs}`, workspace, label: label ?? `${workspace.tabs}` };
    this.tabs.push(tab);
    return tab;
  }

  addPane(tab, cwd, command) {
    const id = `${tab.workspace.id}:p${++tab.workspace.panes}`;
    const variables = {
      COLORTERM: "truecolor",
      HERDR_ENV: "1",
      HERDR_SOCKET_PATH: this.socket,
      HERDR_WORKSPACE_ID: tab.workspace.id,
      HERDR_TAB_ID: tab.id,
      HERDR_PANE_ID: id,
    };
    const terminal = this.terminals.open(cwd ?? process.cwd(), variables, command ?? ["/bin/sh"]);
    const pane = { id, tab, terminal, terminalId: `term_${randomUUID()}`, cwd, tokens: {}, agent: null, scrolled: 0 };
    this.panes.push(pane);
    this.focused ??= pane;
    this.facts = this.terminals.facts();
    this.emit("pane_created", { pane: this.paneInfo(pane) });
    return pane;
  }

  focus(pane) {
    this.focused = pane;
    this.emit("pane_focused", { pane_id: pane.id, workspace_id: pane.tab.workspace.id });
  }

  agentInfo(pane) {
    const { id, tab, terminal, terminalId, cwd, agent, tokens } = pane;
    const facts = this.facts.get(terminal);
    return {
      pane_id: id,
      terminal_id: terminalId,
      workspace_id: tab.workspace.id,
      tab_id: tab.id,
      focused: pane === this.focused,
      agent_status: agent?.state ?? "unknown",
      revision: 0,
      cwd,
      foreground_cwd: facts?.cwd || undefined,
      terminal_title: facts?.title || undefined,
      agent: agent?.kind,
      agent_session: pane.session,
      ...(Object.keys(tokens).length > 0 && { tokens }),
    };
  }

  paneInfo(pane) {
    const { scrolled, terminal } = pane;
    const viewport_rows = this.facts.get(terminal)?.height ?? AREA.height;
    return {
      ...this.agentInfo(pane),
      scroll: { offset_from_bottom: scrolled, max_offset_from_bottom: scrolled, viewport_rows },
    };
  }

  summary(container, panes, all) {
    const number = all.indexOf(container) + 1;
    const focused = panes.includes(this.focused);
    return { label: container.label, number, focused, pane_count: panes.length, agent_status: "unknown" };
  }

  tabInfo(tab) {
    const panes = this.panes.filter((pane) => pane.tab === tab);
    return { tab_id: tab.id, workspace_id: tab.workspace.id, ...this.summary(tab, panes, this.tabs) };
  }

  workspaceInfo(workspace) {
    const tabs = this.tabs.filter((tab) => tab.workspace === workspace);
    const panes = this.panes.filter(({ tab }) => tab.workspace === workspace);
    const { id: workspace_id, worktree } = workspace;
    const summary = this.summary(workspace, panes, this.workspaces);
    return { workspace_id, tab_count: tabs.length, active_tab_id: tabs[0].id, worktree, ...summary };
  }

  layout(tab) {
    const panes = this.panes.filter((pane) => pane.tab === tab);
    return {
      workspace_id: tab.workspace.id,
      tab_id: tab.id,
      zoomed: false,
      focused_pane_id: panes[0].id,
      area: AREA,
      panes: panes.map((pane) => ({ pane_id: pane.id, focused: pane === this.focused, rect: AREA })),
      splits: [],
    };
  }

  created(type, workspace, label, cwd) {
    const pane = this.addPane(this.addTab(workspace, label), cwd);
    return { type, tab: this.tabInfo(pane.tab), root_pane: this.paneInfo(pane) };
  }

  close(pane) {
    this.terminals.close(pane.terminal);
    this.drop(pane, "pane_closed");
  }

  /** Each takes the request's params, and the pane that they name. */
  methods = {
    ping: () => ({ type: "pong", version: "0.8.2", protocol: 20 }),
    "session.snapshot": () => ({
      type: "session_snapshot",
      snapshot: {
        version: "0.8.2",
        protocol: 20,
        focused_pane_id: this.focused?.id,
        workspaces: this.workspaces.map((workspace) => this.workspaceInfo(workspace)),
        tabs: this.tabs.map((tab) => this.tabInfo(tab)),
        panes: this.panes.map((pane) => this.paneInfo(pane)),
        agents: this.panes.filter(({ agent }) => agent).map((pane) => this.agentInfo(pane)),
        layouts: this.tabs.map((tab) => this.layout(tab)),
      },
    }),
    "workspace.create": ({ label, cwd }) => {
      const workspace = this.addWorkspace(label);
      return { ...this.created("workspace_created", workspace, null, cwd), workspace: this.workspaceInfo(workspace) };
    },
    "workspace.rename": ({ workspace_id, label }) => {
      const workspace = Object.assign(this.find("workspace", workspace_id), { label });
      this.emit("workspace_renamed", { workspace_id, label });
      return { type: "workspace_info", workspace: this.workspaceInfo(workspace) };
    },
    "workspace.focus": ({ workspace_id }) => {
      const workspace = this.find("workspace", workspace_id);
      this.focus(this.panes.find(({ tab }) => tab.workspace === workspace));
      return { type: "workspace_info", workspace: this.workspaceInfo(workspace) };
    },
    "tab.create": ({ workspace_id, label, cwd }) =>
      this.created("tab_created", this.find("workspace", workspace_id), label, cwd),
    "tab.rename": ({ tab_id, label }) => {
      const tab = Object.assign(this.find("tab", tab_id), { label });
      this.emit("tab_renamed", { tab_id, workspace_id: tab.workspace.id, label });
      return { type: "tab_info", tab: this.tabInfo(tab) };
    },
    "layout.apply": ({ workspace_id, tab_id, tab_label, root }) => {
      if (tab_id && workspace_id) refuse("invalid_target", "use either tab_id or workspace_id, not both");
      const replaced = tab_id ? this.find("tab", tab_id) : null;
      const tab = this.addTab(replaced?.workspace ?? this.find("workspace", workspace_id), tab_label);
      const pane = this.addPane(tab, root.cwd, root.command);
      for (const old of this.panes.filter((other) => other.tab === replaced)) this.close(old);
      const { workspace_id: home, zoomed, focused_pane_id } = this.layout(tab);
      const described = { workspace_id: home, tab_id: tab.id, zoomed, focused_pane_id };
      return { type: "layout_apply", layout: { ...described, root: { type: "pane", pane_id: pane.id } } };
    },
    "pane.get": (_, pane) => ({ type: "pane_info", pane: this.paneInfo(pane) }),
    "pane.layout": (_, pane) => ({ type: "pane_layout", layout: this.layout(pane.tab) }),
    "pane.process_info": ({ pane_id }, { terminal, unstarted }) => ({
      type: "pane_process_info",
      process_info: { pane_id, shell_pid: unstarted ? null : this.facts.get(terminal).pid },
    }),
    "pane.read": ({ pane_id, source, lines, format }, { tab, terminal, scrolled }) => {
      if (format !== "ansi") refuse("invalid_params", "the stand-in reads only ANSI");
      const place = { pane_id, tab_id: tab.id, workspace_id: tab.workspace.id };
      const read = this.terminals.read(terminal, source, lines, scrolled);
      return { type: "pane_read", read: { ...place, source, format, revision: 0, ...read } };
    },
    "pane.split": ({ target_pane_id, cwd }) => ({
      type: "pane_info",
      pane: this.paneInfo(this.addPane(this.find("pane", target_pane_id).tab, cwd)),
    }),
    "pane.move": ({ destination: { type, tab_id, label } }, pane) => {
      const { id: previous_pane_id, tab: from } = pane;
      pane.tab = type === "tab" ? this.find("tab", tab_id) : this.addTab(this.addWorkspace(label));
      const { workspace } = pane.tab;
      if (workspace !== from.workspace) pane.id = `${workspace.id}:p${++workspace.panes}`;
      this.prune();
      const moved = {
        previous_pane_id,
        previous_tab_id: from.id,
        previous_workspace_id: from.workspace.id,
        pane: this.paneInfo(pane),
      };
      this.emit("pane_moved", moved);
      const target_layout = this.layout(pane.tab);
      return { type: "pane_move", move_result: { ...moved, changed: true, target_layout, focused_pane_id: pane.id } };
    },
    "pane.focus": (_, pane) => {
      this.focus(pane);
      return { type: "pane_info", pane: this.paneInfo(pane) };
    },
    "pane.close": (_, pane) => this.close(pane),
    "pane.send_text": ({ text }, { terminal }) => this.terminals.type(terminal, text, false),
    "pane.send_input": ({ text }, { terminal }) => this.terminals.type(terminal, text, true),
    "pane.send_keys": ({ keys }, { terminal }) => this.terminals.press(terminal, keys),
    "pane.report_agent": ({ agent, state }, pane) => void Object.assign(pane, { agent: { kind: agent, state } }),
    "pane.release_agent": (_, pane) => void Object.assign(pane, { agent: null }),
    "pane.report_metadata": ({ tokens }, pane) => void Object.assign(pane.tokens, tokens),
  };

  answer(method, params) {
    if (!Object.hasOwn(this.methods, method)) refuse("invalid_request", `unknown variant ${method}`);
    this.sync();
    return this.methods[method](params, params.pane_id && this.find("pane", params.pane_id)) ?? { type: "ok" };
  }
}
