{ lib
, stdenv
, autoPatchelfHook
, buildNpmPackage
, cacert
, git
, importNpmLock
, installShellFiles
, makeWrapper
, nodejs
, runCommand
, tmux
}:
let
  manifest = lib.importJSON ../package.json;
  lock = lib.importJSON ../package-lock.json;

  # The lockfile holds hashes and no addresses, so npm itself fetches each tarball, and Nix checks it.
  tarball = path: module:
    let spec = "${module.name or (lib.last (lib.splitString "node_modules/" path))}@${module.version}";
    in
    runCommand (lib.strings.sanitizeDerivationName "${spec}.tgz")
      {
        inherit spec;
        nativeBuildInputs = [ nodejs cacert ];
        impureEnvVars = lib.fetchers.proxyImpureEnvVars ++ [ "npm_config_registry" ];
        outputHash = module.integrity;
        outputHashMode = "flat";
      }
      ''
        HOME=$TMPDIR npm pack --silent "$spec"
        mv ./*.tgz "$out"
      '';
in
buildNpmPackage {
  pname = "radar";
  inherit (manifest) version;
  inherit nodejs;
  src = lib.cleanSource ../.;

  npmDeps = importNpmLock {
    npmRoot = ../.;
    packageSourceOverrides = lib.mapAttrs tarball (lib.filterAttrs (_: module: module ? integrity) lock.packages);
  };
  inherit (importNpmLock) npmConfigHook;

  # SQLite comes prebuilt.
  nativeBuildInputs = [ installShellFiles makeWrapper ] ++ lib.optional stdenv.hostPlatform.isLinux autoPatchelfHook;
  buildInputs = lib.optional stdenv.hostPlatform.isLinux stdenv.cc.cc.lib;

  installPhase = ''
    runHook preInstall
    npm prune --omit=dev --no-save --ignore-scripts
    rm -rf node_modules/@libsql/*-musl*
    mkdir -p $out/lib/radar
    cp -r package.json dist docs examples node_modules $out/lib/radar
    makeWrapper ${lib.getExe nodejs} $out/bin/radar \
      --add-flags $out/lib/radar/dist/radar.js \
      --suffix PATH : ${lib.makeBinPath [ tmux git ]}
    for shell in bash zsh fish; do
      node dist/radar.js completion $shell >radar.$shell
    done
    installShellCompletion radar.{bash,zsh,fish}
    runHook postInstall
  '';

  meta = {
    inherit (manifest) description;
    license = lib.licenses.mit;
    mainProgram = "radar";
    platforms = lib.platforms.linux ++ lib.platforms.darwin;
  };
}
