#!/bin/sh
# Radar's hook: hook.sh KIND, with the agent's JSON on standard input.
# It leaves the payload and its own ancestry in the spool. It prints nothing and never fails.
exec >/dev/null 2>&1
umask 077
# Programs start sooner with no locale to load, and `head` names its files in English.
export LC_ALL=C
kind=$1
spool=${0%/*}/../spool

# The spool fills only while the daemon is down. Past its bound, leave word that the record has a gap.
set -- "$spool"/*
if [ $# -ge 1000 ] || [ ! -d "$spool" ]; then
  true >"$spool/overflow"
  cat
  exit 0
fi
limit=4194304
[ $# -lt 16 ] || limit=65536
name=$$-$#.$kind.hook

if [ -r "/proc/$$/stat" ] && [ "$RADAR_PLATFORM" != macos ]; then
  pid=$PPID
  files=
  for _ in 1 2 3 4 5 6 7 8 9 10 11 12; do
    read -r stat <"/proc/$pid/stat" || break
    files="$files /proc/$pid/stat /proc/$pid/cmdline"
    set -- ${stat##*) }
    pid=$2
    [ "$pid" -gt 1 ] || break
  done
  # One program for all, since the agent waits for each that is started. The last heading shows that the file is whole.
  head -c "$limit" - $files /dev/null >"$spool/$name"
else
  {
    head -c "$limit"
    printf '\0'
    ps -A -ww -o pid= -o ppid= -o args= | awk -v pid="$PPID" '
      { parent[$1] = $2; row[$1] = substr($0, 1, 1024) }
      END { for (n = 0; n < 12 && pid > 1; n++) { print row[pid]; pid = parent[pid] } }'
  } >"$spool/.$name" && mv "$spool/.$name" "$spool/$name"
fi || {
  # The disk is full. An empty file may still fit.
  rm -f "$spool/.$name" "$spool/$name"
  true >"$spool/overflow"
}

# Take whatever is left, so that the agent never writes to a closed pipe.
read -r _ && cat
exit 0
