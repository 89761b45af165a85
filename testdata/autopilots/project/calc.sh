add() { echo $(($1 + $2)); }
sub() { echo $(($1 + $2)); }
