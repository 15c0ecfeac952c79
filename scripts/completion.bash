# shellcheck shell=bash
# Bash completion for the command that this file is named after. It reads --help, so it is never stale.

_ibscope() {
    local word=${COMP_WORDS[COMP_CWORD]} help=("$1") choices
    if [[ $1 == *ibscope ]] && ((COMP_CWORD > 1)); then
        help+=("${COMP_WORDS[1]}")
    fi
    if [[ $word == -* ]]; then
        choices=$("${help[@]}" --help 2>/dev/null | grep -oE '^  -[[:alnum:]_-]+(, -[[:alnum:]_-]+)*' | tr , ' ')
    elif [[ $1 == *ibscope ]] && ((COMP_CWORD == 1)); then
        choices=$("$1" --help 2>/dev/null | grep -oE '^  [a-z0-9]+')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}

complete -o default -F _ibscope "${BASH_SOURCE[0]##*/}"
