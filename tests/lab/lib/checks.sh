# shellcheck shell=bash
# Assertions and bounded waits.

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

step() { echo "--- $(date +%T) $*" >&2; }

# Shown in the summary of a scenario that passes.
figure() { echo "figure: $*" >&2; }

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
  [[ $2 == "$3" ]] || fail "$1:"$'\n'"$(diff <(echo "$3") <(echo "$2") || true)"
}

# expect_text FILE TEXT...
expect_text() {
  local file=$1 text
  shift
  for text; do
    grep -qF -- "$text" "$file" || fail "'$text' is not in $file:"$'\n'"$(cat "$file")"
  done
}

# expect_no_text FILE TEXT...
expect_no_text() {
  local file=$1 text
  shift
  [[ -s $file ]] || fail "$file is empty, so it proves nothing"
  for text; do
    if grep -qaF -- "$text" "$file"; then fail "'${text:0:12}...' is in $file"; fi
  done
}

# expect_json FILE CONDITION...: each condition is a jq expression.
expect_json() {
  local file=$1 condition
  shift
  for condition; do
    [[ $(jq "$condition" "$file") == true ]] || fail "$file does not meet '$condition':"$'\n'"$(head -c 4000 "$file")"
  done
}

# expect_exit STATUS COMMAND...: leaves all that the command printed in ./output.
expect_exit() {
  local expected=$1 status=0
  shift
  "$@" >output 2>&1 || status=$?
  cat output >&2
  ((status == expected)) || fail "'$*' exited with $status, not $expected"
}

# wait_for SECONDS COMMAND...
wait_for() {
  local deadline=$((SECONDS + $1)) said
  shift
  until said=$("$@" 2>&1); do
    ((SECONDS < deadline)) || fail "timed out waiting for '$*': $said"
    sleep 2
  done
}
