# shellcheck shell=bash
# Bash completion for colonnade. The words come from the program's own help; all else is a file.
_colonnade() {
  local word=${COMP_WORDS[COMP_CWORD]} command=() words
  ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
  ((COMP_CWORD > 2)) && [[ ${COMP_WORDS[1]} == objects ]] && command+=("${COMP_WORDS[2]}")
  if [[ $word == -* ]]; then
    words=$("$1" "${command[@]}" --help 2>/dev/null | grep -o -e '--[a-z][a-z-]*' | sort -u)
  else
    words=$("$1" "${command[@]}" --help 2>/dev/null | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _colonnade colonnade
