# The agent of these scripts. It keeps each stage's last prompt beside the workspace,
# then does what $REVIEW, $TRIAGE or $FIX says.
cat >"../$FLEET_STAGE.prompt"
case $FLEET_STAGE in
review) eval "$REVIEW" ;;
triage) eval "$TRIAGE" ;;
fix) eval "$FIX" ;;
esac
