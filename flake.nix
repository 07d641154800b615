{
  description = "A control plane for fleets of terminal coding agents";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs = { self, nixpkgs }:
    let
      systems = [ "x86_64-linux" "aarch64-linux" "x86_64-darwin" "aarch64-darwin" ];
      forEachSystem = make: nixpkgs.lib.genAttrs systems (system: make nixpkgs.legacyPackages.${system});
    in
    {
      packages = forEachSystem (pkgs: rec {
        radar = pkgs.callPackage ./nix/package.nix { };
        default = radar;
      });

      devShells = forEachSystem (pkgs: {
        default = pkgs.mkShell { packages = [ pkgs.nodejs pkgs.tmux pkgs.git pkgs.zsh pkgs.fish ]; };
      });

      homeManagerModules.default = import ./nix/home-manager.nix self;
    };
}
