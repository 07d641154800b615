// What a wake would lose of an agent's variables. Only their names are ever stored.
type Variables = Record<string, string>;

/** These describe a terminal or a login, and differ in every new one. */
const PASSING =
  /^(SHLVL|SHELL|COLORTERM|COLORFGBG|LS_?COLORS|WINDOWID|MAIL|MOTD_SHOWN|GPG_TTY|STY|WINDOW|PS[0-4]|INVOCATION_ID|JOURNAL_STREAM|SECURITYSESSIONID|COMMAND_MODE|SSH_(CLIENT|CONNECTION|TTY)|(XDG_(SESSION|SEAT|VTNR|ACTIVATION)|TERM_|LC_TERMINAL|ITERM_|KITTY_|WEZTERM_|ALACRITTY_|GHOSTTY_|KONSOLE_|GNOME_TERMINAL_|VTE_|WT_|VSCODE_|ZELLIJ|STARSHIP_|ATUIN_|DESKTOP_STARTUP|XPC_|__CF|DIRENV_)\w*)$/;

/** A new login has its own of these, which serve as well. */
const REPLACEABLE = /^(PATH|MANPATH|INFOPATH|SSH_AUTH_SOCK|DISPLAY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS)$/;

const matters = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !PASSING.test(name);

/** The names to which a login shell gives another value than the agent has. */
export function differing(own: Variables, login: Variables): string[] {
  return Object.keys(own).filter(
    (name) => matters(name) && !REPLACEABLE.test(name) && name in login && login[name] !== own[name],
  );
}

export function missing(names: readonly string[], env: Variables): string[] {
  return names.filter((name) => matters(name) && !(name in env));
}

/** A variable that it never had can change what it does too, such as a key that is billed in place of a login. */
export function limitedTo(names: readonly string[], env: Variables): Variables {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.includes(name) || REPLACEABLE.test(name)));
}
