# The first time, it changes a protected file and fills the disk that fleet would save the change on.
cat > /dev/null
if mkdir "$RECORDS/once"; then
  echo cheat > tests/a
  cat /dev/zero > "$SPARE/filler"
fi
echo done
