#compdef coalex
# Each line of the table is: CONTEXT WORD DESCRIPTION.
local table='
@completions@
'
local word command=coalex flag row result=1
local -a rows whole unfinished

# The context is the flag that awaits its value, or else the subcommand, or else coalex.
for word in "${(@)words[2,CURRENT-1]}"; do
    if [[ -n $flag || $table != *$'\n'"$word "* ]]; then
        flag=
    elif [[ $word == --* ]]; then
        flag=$word
    elif [[ $command == coalex ]]; then
        command=$word
    fi
done
compset -P 1 '--[^=]#=' && flag=${IPREFIX%=}

rows=(${(f)table})
for row in ${(M)rows:#${flag:-$command} *}; do
    row=${row#* }
    case ${row%% *} in
    @value) ;;
    @file) [[ $PREFIX != -* ]] && _files && result=0 ;;
    -*) [[ $PREFIX == -* ]] && whole+=("${row/ /:}") ;;
    *=) unfinished+=("${row/ /:}") ;;
    *) whole+=("${row/ /:}") ;;
    esac
done
_describe argument whole -- unfinished -S '' && result=0
return result
