#!/usr/bin/env bash
# Installs the real agents, then runs their tests with no network but loopback and no variable but PATH, TERM and LANG.
#   npm run test:agents [-- VITEST ARGUMENTS]      RIG_DIR: where they are installed; RIG_KINDS: only these
#   RIG_VERSIONS=oldest npm run test:agents        the oldest versions that Radar takes
#   npm run test:agents -- --latest                the newest published versions, in RIG_DIR/latest
set -euo pipefail
cd "$(dirname "$0")/../.."
. test/agents/rig/kind.sh
export RIG_DIR=${RIG_DIR:-$PWD/.cache/agents${RIG_VERSIONS:+-$RIG_VERSIONS}} RIG_KINDS=${RIG_KINDS:-$(all_kinds)}
[[ " $* " != *" --latest "* ]] || exec node test/agents/latest.js "$@"
# shellcheck disable=SC2086
test/agents/rig/install.sh "$RIG_DIR" $RIG_KINDS
exec test/agents/rig/isolated.sh node node_modules/vitest/vitest.mjs run --config test/agents/vitest.config.js "$@"
