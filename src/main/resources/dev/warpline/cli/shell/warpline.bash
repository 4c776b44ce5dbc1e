# Completion for warpline. Where nothing is offered, the shell completes file names.
_warpline_words() {
    case $1 in
@OPTIONS@
    esac
}

# Fails for an option that takes no value.
_warpline_values() {
    case $1 in
@VALUES@
    *) return 1 ;;
    esac
}

_warpline() {
    local commands='@COMMANDS@'
    local word=${COMP_WORDS[COMP_CWORD]} command=record options='' first='' values='' at=1 positionals=0
    COMPREPLY=()
    if ((COMP_CWORD > 1)) && [[ " $commands " == *" ${COMP_WORDS[1]} "* ]]; then
        command=${COMP_WORDS[1]} at=2
    fi
    _warpline_words "$command"
    for (( ; at < COMP_CWORD; at++)); do
        if _warpline_values "$command:${COMP_WORDS[at]}"; then
            # bash makes words of each side of an equals sign.
            [[ ${COMP_WORDS[at + 1]} == '=' ]] && ((++at))
            ((++at))
            while ((at < COMP_CWORD)) && [[ ${COMP_WORDS[at + 1]} == '=' ]]; do ((at += 2)); done
            if ((at >= COMP_CWORD)); then
                [[ -z $values ]] || COMPREPLY=($(compgen -W "$values" -- "${word#=}"))
                return
            fi
        elif [[ ${COMP_WORDS[at]} != -* ]]; then
            # What follows a program is its own.
            [[ $command == record || $command == run || $command == try-fixes || $command == analyze-kernels ]] && return
            positionals=1
        fi
    done
    if [[ $word == -* ]]; then
        ((COMP_CWORD == 1)) && options="$options --version"
        COMPREPLY=($(compgen -W "$options" -- "$word"))
    elif [[ $command == record || $command == run || $command == try-fixes ]]; then
        ((COMP_CWORD == 1)) && COMPREPLY=($(compgen -W "$commands" -- "$word"))
        [[ -n ${COMPREPLY[*]} || $word == */* ]] || COMPREPLY=($(compgen -c -- "$word"))
    elif ((positionals == 0)) && [[ -n $first ]]; then
        COMPREPLY=($(compgen -W "$first" -- "$word"))
    fi
    return 0
}

complete -o default -F _warpline warpline
