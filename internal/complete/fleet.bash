# Completion for fleet. Load it from ~/.bashrc with: eval "$(fleet completion bash)"
_fleet() {
  local reply
  COMPREPLY=()
  while IFS= read -r reply; do
    COMPREPLY+=("$reply")
  done < <(command fleet __complete bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
}
complete -o default -F _fleet fleet
