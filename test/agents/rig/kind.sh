# Sourced by the rig's scripts. Each file in kinds/ describes one agent:
#   pin      its package and version            oldest   the oldest version that Radar takes, if not that one
#   from     npm, or conda-forge                beside   another package that it needs on its PATH
#   owns     its settings, under HOME           set_up   writes them, and calls `wrapper` (see home.sh)
rig=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

all_kinds() { basename -s .sh "$rig"/kinds/*.sh | xargs; }

load_kind() {
  [ -f "$rig/kinds/$1.sh" ] || { echo "Unknown kind: $1. The rig has: $(all_kinds)" >&2; exit 2; }
  kind=$1 from=npm oldest='' beside=''
  # shellcheck disable=SC1090
  . "$rig/kinds/$1.sh"
  if [ "$from" = npm ]; then bin=$dir/$kind/node_modules/.bin; else bin=$dir/$kind/bin; fi
}
