# Notes the step's address, a token that no other try of it has, and the tokens that it was given. It prints the token.
address=${FLEET_ATTEMPT##*$FLEET_RUN/}
token="<$address=$$-$RANDOM$RANDOM>"
echo "$token $GIVEN" >> "$RECORDS/trace"
echo "$token"
