# Completion for coalex. Each line of the table is: CONTEXT WORD DESCRIPTION.
set -g __coalex_table (string split -n \n -- '
@completions@
')

# The flag that awaits its value, or else the subcommand, or else coalex.
function __coalex_context
    set -l contexts (string split -f 1 ' ' -- $__coalex_table)
    set -l command coalex
    set -l flag
    for word in (commandline -opc)[2..]
        if set -q flag[1]; or not contains -- $word $contexts
            set flag
        else if string match -q -- '--*' $word
            set flag $word
        else if test $command = coalex
            set command $word
        end
    end
    set -q flag[1]; and echo $flag; or echo $command
end

function __coalex_candidates
    set -l typed (commandline -ct)
    set -l joined (string match -r -- '^--[^=]+=' "$typed")
    set -l context (string trim -r -c = -- $joined (__coalex_context))[1]
    for row in (string match -- "$context *" $__coalex_table)
        set -l fields (string split -m 2 ' ' -- $row)
        switch $fields[2]
            case @value
            case @file
                printf "$joined%s\n" (__fish_complete_path (string replace -r -- '^--[^=]+=' '' "$typed"))
            case '-*'
                string match -q -- '-*' "$typed"; and printf '%s\t%s\n' $fields[2..]
            case '*'
                printf '%s\t%s\n' "$joined$fields[2]" "$fields[3]"
        end
    end
end

complete -c coalex -f -a '(__coalex_candidates)'
