#!/bin/sh
# Usage: repeat.sh TIMES COMMAND...
# Runs the command that many times, and keeps the output of each failure.
set -u

times=$1
shift
logs=$(mktemp -d)
failed=0
for run in $(seq "$times"); do
  if "$@" >"$logs/$run.log" 2>&1; then rm "$logs/$run.log"; else failed=$((failed + 1)); fi
done
echo "$failed of $times runs failed. Their output is in $logs"
[ "$failed" -eq 0 ]
