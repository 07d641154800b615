#!/bin/sh
# Appends its input to the numbered files of a folder, and keeps the newest six: log.sh FOLDER
# tmux runs it, so a log goes on, and stays bounded, with no daemon.

PATH=/usr/bin:/bin:$PATH
umask 077
cd "$1" || exit 1

number=1
for file in [1-9]*.log; do
  [ "${file%.log}" -gt "$number" ] 2>/dev/null && number=${file%.log}
done

true >>"$number.log"
size=$(($(wc -c <"$number.log")))
while :; do
  if [ "$size" -gt 7340032 ]; then
    number=$((number + 1))
    rm -f -- "$((number - 6)).log"
    size=0
  fi
  # At most 1 MiB, and each piece as soon as it comes. With the disk full, a piece is lost and the next is tried.
  dd bs=4096 count=256 >>"$number.log" 2>/dev/null
  status=$? before=$size
  size=$(($(wc -c <"$number.log"))) || exit 1
  [ "$size" = "$before" ] || continue
  [ "$status" = 0 ] && exit 0
  dd bs=65536 count=64 >/dev/null 2>&1
done
