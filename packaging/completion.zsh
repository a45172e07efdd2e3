#compdef bitsift
# Completes bitsift from what the tool itself prints, so that no list is kept here.

local tool=${~${(Q)words[1]}} command=$words[2] line action
local -a lines specs match mbegin mend

# The refusal of an empty value names the choices. With --help, nothing is run.
_bitsift_choices() {
    local refusal=$($tool $command $1 '' --help 2>&1 >/dev/null)
    [[ $refusal == *' is not one of '* ]] && compadd -- ${(s:, :)refusal##* is not one of }
}

if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then
    compadd -- --help --version
    return
elif ((CURRENT == 2)) || [[ $command == help ]]; then
    specs=(${(f)"$($tool --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) */\1:/p')"})
    _describe command specs
    return
fi

lines=(${(f)"$($tool help $command 2>/dev/null | sed '1,/^Options:/d')"})
for line in $lines; do
    [[ $line =~ '^ +(-[a-z])?,? ?(--[a-z-]+)? ([^ ]*) +(.*)' ]] || continue
    local letter=$match[1] name=$match[2] value=$match[3] help=${match[4]//]/\\]}
    case $value in
    '') action= ;;
    FILE | SET) action=":${value}:_files" ;;
    *) action=":${value}:{_bitsift_choices ${name:-$letter}}" ;;
    esac
    [[ -z $letter ]] || specs+=("*$letter${value:++}[$help]$action")
    [[ -z $name ]] || specs+=("*$name${value:+=}[$help]$action")
done
shift words
((CURRENT--))
_arguments -s -S $specs '*:file:_files'
