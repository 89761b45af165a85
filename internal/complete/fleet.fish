# Completion for fleet. Load it from ~/.config/fish/config.fish with: fleet completion fish | source
function __fleet_complete
    set -l replies (command fleet __complete fish (commandline -cp | string collect) 2>/dev/null)
    if set -q replies[1]
        printf '%s\n' $replies
    else
        __fish_complete_path (commandline -ct)
    end
end
complete -c fleet -f -a '(__fleet_complete)'
