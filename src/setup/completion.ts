// Each script only asks `radar __complete WORDS…`, so none goes out of date. No answer means file names.

export const COMPLETION_SCRIPTS: Record<string, string> = {
  bash: `_radar() {
  local line words
  # Not COMP_WORDS, which is split at colons too.
  read -ra words <<<"\${COMP_LINE:0:COMP_POINT}"
  [[ \${COMP_LINE:COMP_POINT-1:1} == [[:space:]] ]] && words+=("")
  COMPREPLY=()
  while IFS= read -r line; do
    COMPREPLY+=("\${line%%$'\\t'*}")
  done < <(command radar __complete "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _radar radar`,

  zsh: `#compdef radar
_radar() {
  local -a found
  found=(\${(f)"$(command radar __complete "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then _describe radar found; else _files; fi
}
if [[ $funcstack[1] == _radar ]]; then _radar "$@"; else compdef _radar radar; fi`,

  fish: `function __radar_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -e words[1]
    set -l found (command radar __complete $words "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c radar -f -a '(__radar_complete)'`,
};
