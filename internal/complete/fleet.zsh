#compdef fleet
# Completion for fleet. Load it from ~/.zshrc, after compinit, with: eval "$(fleet completion zsh)"
_fleet() {
  local reply
  local -a replies
  while IFS= read -r reply; do
    replies+=("$reply")
  done < <(command fleet __complete zsh "${(j: :)words[1,CURRENT]}" 2>/dev/null)
  _describe fleet replies || _files
}
if [[ $funcstack[1] == _fleet ]]; then
  _fleet "$@"
else
  compdef _fleet fleet
fi
