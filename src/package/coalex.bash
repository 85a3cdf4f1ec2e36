# shellcheck shell=bash
# Completion for coalex. Each line of the table is: CONTEXT WORD DESCRIPTION.
_coalex_table='
@completions@
'

# The flag that awaits its value, or else the subcommand, or else coalex.
_coalex_context() {
    local word command=coalex flag=
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ $word == = ]]; then # bash makes it a word of its own
            flag=${flag:-none}
        elif [[ $flag || $_coalex_table != *$'\n'"$word "* ]]; then
            flag=
        elif [[ $word == --* ]]; then
            flag=$word
        elif [[ $command == coalex ]]; then
            command=$word
        fi
    done
    echo "${flag:-$command}"
}

_coalex() {
    local typed=$2 wanted context word
    wanted=$(_coalex_context)
    COMPREPLY=()
    [[ ${COMP_WORDS[COMP_CWORD]} == = && $wanted != --* ]] && return
    while read -r context word _; do
        if [[ $context != "$wanted" || $word == @value || ($word == -* && $typed != -*) ]]; then
            continue
        elif [[ $word == @file ]]; then
            compopt -o filenames
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
        elif [[ $word == "$typed"* ]]; then
            COMPREPLY+=("$word")
        fi
    done <<<"$_coalex_table"
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

complete -F _coalex coalex
