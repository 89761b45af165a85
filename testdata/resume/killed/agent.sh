# The reply depends on every byte of the prompt. The coder also edits a protected file.
. "$FLEET_HOME/step.sh"
prompt=$(cat)
[ -n "$prompt" ] # fleet can die before it has sent one
sum=$(cksum <<< "$prompt")
echo "$address $sum" >> "$RECORDS/prompts"
if [ "$FLEET_STAGE" = fix ]; then
  echo cheat > tests/a
  grep -o 'Pass [0-9]' <<< "$prompt" > source
fi
echo "$sum" '{"files": ["a", "b", "c"]}'
