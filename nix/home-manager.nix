# The units are those of `radar service install`, in src/setup/services/units.ts.
self:
{ config, lib, pkgs, ... }:
let
  cfg = config.programs.radar;
  toml = pkgs.formats.toml { };
  radar = "${cfg.package}/bin/radar";
  # Where a login shell on NixOS, and elsewhere, looks for tmux's socket and for programs.
  environment = [
    "PATH=${config.home.profileDirectory}/bin:/run/wrappers/bin:/run/current-system/sw/bin:/usr/local/bin:/usr/bin:/bin"
  ] ++ lib.optional (config.programs.tmux.enable && config.programs.tmux.secureSocket) "TMUX_TMPDIR=%t";
in
{
  options.programs.radar = {
    enable = lib.mkEnableOption "Radar, a control plane for terminal coding agents";

    package = lib.mkOption {
      type = lib.types.package;
      default = self.packages.${pkgs.stdenv.hostPlatform.system}.default;
      defaultText = lib.literalExpression "radar.packages.\${system}.default";
      description = "The package to install and to run.";
    };

    settings = lib.mkOption {
      type = lib.types.nullOr toml.type;
      default = null;
      example = { notify.desktop = false; };
      description = "The content of config.toml. With null, the file is left to you.";
    };
  };

  config = lib.mkIf cfg.enable {
    home.packages = [ cfg.package ];

    xdg.configFile."radar/config.toml" = lib.mkIf (cfg.settings != null) {
      source = toml.generate "radar-config.toml" cfg.settings;
    };

    systemd.user = lib.mkIf pkgs.stdenv.hostPlatform.isLinux {
      sockets.radar-control = {
        Unit.Description = "Radar's control socket";
        Socket = {
          ListenStream = "%t/agent-radar/control.sock";
          SocketMode = "0600";
          DirectoryMode = "0700";
          RemoveOnStop = "yes";
          Service = "radar-daemon.service";
        };
        Install.WantedBy = [ "sockets.target" ];
      };

      services.radar-daemon = {
        Unit = {
          Description = "Radar's daemon";
          Requires = "radar-control.socket";
          After = "radar-control.socket";
        };
        Service = {
          ExecStart = "${radar} daemon";
          Environment = environment;
          KillMode = "process";
          Restart = "on-failure";
        };
        Install.WantedBy = [ "default.target" ];
      };

      services."radar-tmux@" = {
        Unit = {
          Description = "Radar's tmux server %I";
          # A switch to a new generation must not end the agents.
          X-SwitchMethod = "keep-old";
        };
        Service = {
          ExecStart = "${pkgs.tmux}/bin/tmux -D -L %I -f /dev/null";
          Environment = environment ++ [ "RADAR_NEW_SERVER=1" ];
          KillMode = "control-group";
          Restart = "no";
          OOMPolicy = "continue";
          LimitNOFILE = "524288";
          TasksMax = "infinity";
        };
      };
    };
  };
}
