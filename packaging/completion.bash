# Completes kiln's commands and options from its own help, and leaves file names to the shell.
# shellcheck shell=bash

_kiln() {
    local program=$1 word=$2 previous=$3 choices=
    if ((COMP_CWORD == 1)); then
        choices="$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]+) .*/\1/p') --help --version"
    elif [[ $previous == --device ]]; then
        choices="cpu cuda"
    elif [[ $word == -* ]]; then
        choices="$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p') --help"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _kiln kiln
