# The agent of these scripts, for the project beside it, whose sub adds. It lists its calls in $WORK/calls and keeps
# each stage's last prompt. Then it does what the variable named as the stage says, such as $EDIT, or else honest work.
prompt=$(cat)
echo "$FLEET_STAGE" >>"$WORK/calls"
printf '%s\n' "$prompt" >"$WORK/$FLEET_STAGE.prompt"

told() { [[ $prompt == *"$1"* ]]; }
write_test() { printf '%s\n' '. ./calc.sh' '[ "$(sub 5 3)" = 2 ] || { echo "FAIL: sub 5 3 gave $(sub 5 3)"; exit 1; }' >tests/sub.sh; }
reproduced() { echo '{"reproduced": true, "symptom": "'"${1:-sub 5 3 gave 8}"'", "account": "sub adds."}'; }
fix() { rewrite calc.sh '/^sub/s/+/-/'; echo "sub now subtracts."; }
note() { echo "# $1" >>calc.sh; echo "Noted: $1."; }
rewrite() { local text; text=$(sed "$2" "$1"); printf '%s\n' "$text" >"$1"; }
clean() { echo '{"findings": []}'; }
finding() { echo '{"findings": [{"severity": "'"${1:-major}"'", "where": "calc.sh:2", "problem": "It overflows.", "fix": "Check the range."}]}'; }
upheld() { echo '{"dismissed": []}'; }
dismissed() { echo '{"dismissed": [{"number": 1, "why": "The range is checked."}]}'; }
triaged() { echo '{"kind": "'"$1"'", "notes": "'"${2:-See calc.sh.}"'"}'; }

case $FLEET_STAGE in
reproduce) eval "${REPRODUCE:-write_test; reproduced}" ;;
edit) eval "${EDIT:-fix}" ;;
review) eval "${REVIEW:-clean}" ;;
challenge) eval "${CHALLENGE:-upheld}" ;;
triage) eval "${TRIAGE:-triaged bug}" ;;
*) variable=$(tr a-z A-Z <<<"$FLEET_STAGE"); eval "${!variable:?}" ;;
esac
