# Completes bitsift from what the tool itself prints, so that no list is kept here.

_bitsift() {
    local tool=${1/#\~\//$HOME/} typed=$2 previous=$3 command=${COMP_WORDS[1]} help words=
    # Bash makes three words of --keys=url.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

    if ((COMP_CWORD == 1)) && [[ $typed == -* ]]; then
        words='--help --version'
    elif ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        words=$("$tool" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')
    else
        help=$("$tool" help "$command" 2>/dev/null | sed '1,/^Options:/d')
        local takes_value=$'\n'" +(-[a-z], )?$previous(, --[a-z-]+)? ([^ -][^ ]*)"
        if [[ $previous =~ ^-[a-z-]+$ && $'\n'$help =~ $takes_value ]]; then
            [[ ${BASH_REMATCH[3]} != FILE && ${BASH_REMATCH[3]} != SET ]] || return 0
            # The refusal of an empty value names the choices. With --help, nothing is run.
            words=$("$tool" "$command" "$previous" '' --help 2>&1 >/dev/null |
                sed -n 's/,//g; s/.* is not one of //p')
        elif [[ $typed == -* ]]; then
            words=$(sed -En 's/^ +((-[a-z]),? )?(--[a-z-]+)?.*/\2 \3/p' <<<"$help")
        else
            return 0 # to file names
        fi
    fi
    compopt +o default
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

complete -o default -F _bitsift bitsift
