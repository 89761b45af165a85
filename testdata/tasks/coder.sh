# A coder that does a task by running do-ID.sh, or else by making ID.txt. It notes each call in $WORK/calls.
prompt=$(cat)
id=$(sed -n 's/^# Task \([^:]*\):.*/\1/p' <<<"$prompt" | head -1)
echo "$id" >> "$WORK/calls"
if [ -f "$WORK/do-$id.sh" ]; then . "$WORK/do-$id.sh"; else echo "$id" > "$id.txt"; fi
echo 'It is done, and every gate passes.'
