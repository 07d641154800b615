# An item's agent runs this at each prompt, in its worktree. The item's name says what its work is: itemBATCHx-SORT.
name=$(basename "$PWD" | grep -o 'item[0-9]*[ab]-[a-z]*')
batch=${name%%[ab]-*}
case $1 in
"Your work cannot land"* | *conflict*)
  # A rival gives way. A stubborn one does not.
  case $name in *-rival) rm -f "seat-$batch-$name" ;; esac
  git add -A
  git commit -qm "Do $name"
  git merge -q -X ours -m "Merge for $name" main
  ;;
*)
  echo "$name" >"done-$name"
  case $name in
  *-clash) echo "$name" >shared ;;
  *-rival | *-stubborn) echo "$name" >"seat-$batch-$name" ;;
  *-broken) echo "$name" >bad ;;
  esac
  ;;
esac
