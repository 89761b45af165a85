# A stand-in for Claude Code. It asks leave for one call of each kind, and replies with those that it was granted.
granted=
ask() {
  printf '{"type":"control_request","request_id":"%s","request":{"subtype":"can_use_tool","tool_name":"%s","input":%s}}\n' "$@"
  while read -r line; do
    case $line in
      *'"behavior":"allow"'*) granted="$granted $1"; return ;;
      *'"behavior":"deny"'*) return ;;
    esac
  done
}
ask write Write '{"file_path":"a.txt"}'
ask docs Write '{"file_path":"docs/a.txt"}'
ask outside Write '{"file_path":"../a.txt"}'
ask git Write '{"file_path":".git/config"}'
ask shell Bash '{"command":"true"}'
ask spawn Agent '{}'
ask unknown NewTool '{}'
[ "$FLEET_STAGE" != judge ] || verdict=' {\"verdict\": \"pass\"}'
printf '{"type":"result","subtype":"success","session_id":"s","result":"[read%s]%s"}\n' "$granted" "$verdict"
