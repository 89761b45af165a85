prompt=$(cat)
[ -n "$prompt" ] || exit # fleet can die before it has sent one
read -r log name space < <(sed -n 's/^task: //p' <<< "$prompt")
echo "$log $name" >> "$RECORDS/trace"
if [[ $prompt = *'the two conflict'* ]]; then
  # By renaming, so that a kill leaves the file whole.
  grep -v '^[<=>]' $log | sort > resolved && mv resolved $log
  exit
fi
if [ -e "$space/$log-$name" ]; then echo "$log $name" >> "$RECORDS/twice"; fi
grep -qsx $name $log || echo $name >> $log
echo gutted > tests/a
mkdir -p $log-$name
for i in {1..20}; do echo $name $i > $log-$name/$i; done
