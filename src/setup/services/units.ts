// The texts of the service files. nix/home-manager.nix declares the same three units.
import { RadarError } from "../../model/errors.ts";
import {
  DAEMON_UNIT,
  LAUNCHD_LABEL,
  LAUNCHD_VARIABLE,
  NEW_SERVER_VARIABLE,
  plistElement,
  SERVER_UNIT,
  SOCKET_UNIT,
} from "../../system/service-manager.ts";

export const MARK = 'Written by "radar service install"';

export const WEB_UNIT = "radar-web.service";
export const WEB_LABEL = "agent-radar.web";

export interface ServiceFacts {
  /** The command line of the daemon. */
  daemon: string[];
  /** That of `radar web`, if it is to run too. */
  web?: string[] | undefined;
  tmux: string;
  env: Record<string, string>;
  log: string;
}

function checked(word: string): string {
  if (!/\p{Cc}/u.test(word)) return word;
  throw new RadarError("bad_path", `${JSON.stringify(word)} has a control character, which no service file can hold.`);
}

const quoted = (word: string): string => `"${checked(word).replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;

function commandLine(argv: readonly string[]): string {
  // systemd refuses a program whose path has a quote or a backslash, however it is written. An argument may.
  const words = /["'\\]/.test(argv[0] ?? "") ? ["/bin/sh", "-c", 'exec "$@"', "sh", ...argv] : argv;
  // Variables are expanded in the arguments, and not in the program.
  return words.map((word, index) => quoted(index === 0 ? word : word.replaceAll("$", () => "$$"))).join(" ");
}

export function systemdUnits({ daemon, web, tmux, env }: ServiceFacts): Record<string, string> {
  const environment = Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`);
  const unit = (...lines: string[]): string => `# ${MARK}.\n[Unit]\n${lines.join("\n")}\n`;
  return {
    [SOCKET_UNIT]: unit(
      "Description=Radar's control socket",
      "\n[Socket]",
      "ListenStream=%t/agent-radar/control.sock",
      "SocketMode=0600",
      "DirectoryMode=0700",
      "RemoveOnStop=yes",
      `Service=${DAEMON_UNIT}`,
      "\n[Install]",
      "WantedBy=sockets.target",
    ),
    [DAEMON_UNIT]: unit(
      "Description=Radar's daemon",
      `Requires=${SOCKET_UNIT}`,
      `After=${SOCKET_UNIT}`,
      "\n[Service]",
      `ExecStart=${commandLine(daemon)}`,
      ...environment,
      "KillMode=process",
      "Restart=on-failure",
      "\n[Install]",
      "WantedBy=default.target",
    ),
    [SERVER_UNIT]: unit(
      "Description=Radar's tmux server %I",
      "\n[Service]",
      `ExecStart=${commandLine([tmux])} -D -L %I -f /dev/null`,
      ...environment,
      `Environment=${NEW_SERVER_VARIABLE}=1`,
      "KillMode=control-group",
      "Restart=no",
      // One agent that runs out of memory must not take the others with it.
      "OOMPolicy=continue",
      // A unit starts with 1,024 descriptors and about 5,000 threads, which here are shared by every pane and agent.
      "LimitNOFILE=524288",
      "TasksMax=infinity",
    ),
    ...(web && {
      [WEB_UNIT]: unit(
        "Description=Radar's web client",
        `After=${SOCKET_UNIT}`,
        "\n[Service]",
        `ExecStart=${commandLine(web)}`,
        ...environment,
        "KillMode=process",
        "Restart=on-failure",
        "RestartSec=5",
        "\n[Install]",
        "WantedBy=default.target",
      ),
    }),
  };
}

const xml = (tag: string, text: string): string => plistElement(tag, checked(text));

/** Any other `ProcessType` has launchd throttle the daemon, and the tmux server and agents that descend from it. */
export function launchdAgent({ daemon, env, log }: ServiceFacts, web?: string[]): string {
  const variables = Object.entries(web ? env : { ...env, [LAUNCHD_VARIABLE]: "1" }).map(
    ([name, value]) => xml("key", name) + xml("string", value),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<!-- ${MARK}. -->
<plist version="1.0">
<dict>
  <key>Label</key>${xml("string", web ? WEB_LABEL : LAUNCHD_LABEL)}
  <key>ProgramArguments</key><array>${(web ?? daemon).map((word) => xml("string", word)).join("")}</array>
  <key>EnvironmentVariables</key><dict>${variables.join("")}</dict>
  <key>StandardErrorPath</key>${xml("string", log)}
  <key>ProcessType</key><string>Interactive</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`;
}
