# Notes the step's address, and leaves a process behind.
address=${FLEET_ATTEMPT##*$FLEET_RUN/}
echo "$address" >> "$FLEET_HOME/trace"
sleep 999 > /dev/null 2>&1 &
echo $! >> "$FLEET_HOME/pids"
