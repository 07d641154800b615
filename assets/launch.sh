#!/bin/sh
# Radar's launcher, the first process of a pane: launch.sh RUN_ID FILE own|guest
# FILE holds one item to a line, as data: D the directory, E a variable, A an argument, + more of the item above.
# If it opens with R and a status, an exit with that status is followed by a second start, with the B items as arguments.
# No secret passes through a command line, and no shell of the user's reads the arguments.

_radar_drop=${0%/*}/../spool/$1

# An empty file in the spool. On a disk with no room even for that, it waits.
_radar_tell() {
  until true 2>/dev/null >"$_radar_drop.$1" || [ ! -w "${_radar_drop%/*}" ]; do sleep 0.2; done
}

case $3 in
own | guest)
  # Keep only what describes this pane.
  exec /usr/bin/env -i PATH="/usr/bin:/bin:$PATH" TERM="$TERM" ${TMUX:+"TMUX=$TMUX" "TMUX_PANE=$TMUX_PANE"} \
    ${HERDR_PANE_ID:+"HERDR_ENV=1" "HERDR_SOCKET_PATH=$HERDR_SOCKET_PATH" "HERDR_PANE_ID=$HERDR_PANE_ID"} \
    ${HERDR_PANE_ID:+"HERDR_WORKSPACE_ID=$HERDR_WORKSPACE_ID" "HERDR_TAB_ID=$HERDR_TAB_ID" "COLORTERM=$COLORTERM"} \
    TERM_PROGRAM="$TERM_PROGRAM" TERM_PROGRAM_VERSION="$TERM_PROGRAM_VERSION" /bin/sh "$0" "$1" "$2" hold "$3"
  ;;

hold)
  exec 3<"$2" 4<"$2"
  # If the daemon removed it first, it has given this launch up.
  rm -- "$2" </dev/null 2>/dev/null || exit 1
  # A new window can be born at the size of a tiny client, a moment before Radar resizes it.
  for try in 1 2 3 4 5 6 7 8 9 10; do
    size=$(stty size)
    [ "${size% *}" -ge 24 ] && [ "${size#* }" -ge 80 ] && break
    sleep 0.03
  done
  # Ctrl-C and Ctrl-\ are for the agent. This process stays, to record how it ended.
  trap : INT QUIT
  /bin/sh "$0" "$1" "$2" run A 4<&-
  status=$?
  if IFS= read -r again <&4 && [ "$again" = "R$status" ]; then
    # What the first start drew must not be read as the second's.
    printf '\033[H\033[2J'
    /bin/sh "$0" "$1" "$2" run B 3<&4 4<&-
    status=$?
  fi
  exec 4<&-
  # tmux can drop what a program printed just before its pane closed, so hold the pane until Radar has read it.
  trap '' INT QUIT
  _radar_tell "$$.$status.ended"
  # An agent whose pane lasts this much longer did not go down with its server.
  sleep 5 && true >"$_radar_drop.outlived"
  # In the user's own server, Radar keeps nothing alive for long.
  [ "$4" = guest ] || exec sleep 2147483647 3<&-
  ;;

run)
  _radar_tell "$$.started"
  _radar_list=${4:-A}
  set --
  _radar_item=
  while IFS= read -r _radar_line <&3; do
    case $_radar_line in
    +*) _radar_item="$_radar_item
${_radar_line#?}" && continue ;;
    esac
    case $_radar_item in
    D*) cd -P -- "${_radar_item#?}" && unset OLDPWD || exit 126 ;;
    E*) command export "${_radar_item#?}" 2>/dev/null ;;
    "$_radar_list"*) set -- "$@" "${_radar_item#?}" ;;
    esac
    _radar_item=$_radar_line
  done
  # A harness's log is attached from inside the pane, so that it has the program's first byte.
  [ -z "$RADAR_FIRST" ] || /usr/bin/env -i TMUX="$TMUX" TMUX_PANE="$TMUX_PANE" PATH="/usr/bin:/bin:$PATH" \
    /bin/sh -c "$RADAR_FIRST" 3<&-
  unset RADAR_FIRST
  exec "$@" 3<&-
  ;;
esac
