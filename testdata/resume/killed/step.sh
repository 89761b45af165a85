# Notes the step's address, and leaves a process behind.
address=${FLEET_ATTEMPT##*$FLEET_RUN/}
address=${address%/turn-*}
echo "$address" >> "$RECORDS/trace"
sleep 999 > /dev/null 2>&1 &
echo $! >> "$RECORDS/pids"
