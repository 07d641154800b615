# Evaluates the flake with stand-ins for nixpkgs, which cannot be had offline. They check no option's type.
{ root, radar ? { } }:
let
  inherit (builtins) filter isString listToAttrs;
  pairs = set: map (name: { inherit name; value = set.${name}; }) (builtins.attrNames set);
  lib = {
    inherit (builtins) mapAttrs;
    genAttrs = names: make: listToAttrs (map (name: { inherit name; value = make name; }) names);
    filterAttrs = keep: set: listToAttrs (filter ({ name, value }: keep name value) (pairs set));
    importJSON = path: builtins.fromJSON (builtins.readFile path);
    splitString = separator: text: filter isString (builtins.split separator text);
    last = list: builtins.elemAt list (builtins.length list - 1);
    optional = condition: item: if condition then [ item ] else [ ];
    mkIf = condition: value: if condition then value else null;
    mkOption = option: option;
    mkEnableOption = _: { default = false; };
    strings.sanitizeDerivationName = name: name;
    fetchers.proxyImpureEnvVars = [ ];
  };
  pkgs = {
    inherit lib;
    tmux = "/tmux";
    stdenv.hostPlatform = { system = "x86_64-linux"; isLinux = true; };
    formats.toml = _: { generate = _: settings: settings; };
    buildNpmPackage = attributes: attributes // { outPath = "/radar"; };
    importNpmLock = arguments: arguments;
    runCommand = _: attributes: _: attributes;
    callPackage = path: _:
      let make = import path;
      in make (builtins.mapAttrs (name: _: pkgs.${name} or null) (builtins.functionArgs make));
  };
  self = (import (root + "/flake.nix")).outputs {
    inherit self;
    nixpkgs = { inherit lib; legacyPackages.x86_64-linux = pkgs; };
  };
  module = self.homeManagerModules.default {
    inherit lib pkgs;
    config = {
      home.profileDirectory = "/profile";
      programs.tmux.enable = false;
      programs.radar = builtins.mapAttrs (_: option: option.default) module.options.programs.radar // radar;
    };
  };
in
{
  inherit (module) config;
  tarballs = builtins.mapAttrs (_: { spec, outputHash, ... }: [ spec outputHash ])
    self.packages.x86_64-linux.radar.npmDeps.packageSourceOverrides;
}
