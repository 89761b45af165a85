. ./calc.sh
[ "$(add 2 3)" = 5 ] || { echo "FAIL: add 2 3 gave $(add 2 3)"; exit 1; }
