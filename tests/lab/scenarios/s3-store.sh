# shellcheck shell=bash
# Backups go to a real S3 server, SeaweedFS, which checks signatures and lists in pages. Needs no machine.

source "$ROOT/tests/lab/lib/backups.sh"

# In a network of its own, since the server would listen widely and may call home.
in_isolation() {
  ip link set lo up
  timeout -k 20 600 "$1" server -dir=data -ip=127.0.0.1 -master.volumeSizeLimitMB=128 -s3 -s3.config=logins.json >weed.log 2>&1 &
  # shellcheck disable=SC2064 # The id is known now.
  trap "kill -- $!; wait" EXIT
  for _ in {1..120}; do
    if curl -sf --max-time 5 -X PUT --aws-sigv4 aws:amz:us-east-1:s3 --user "tester:$SLIPWAY_TEST_S3_KEY" \
      -H "x-amz-content-sha256: UNSIGNED-PAYLOAD" "$SLIPWAY_TEST_S3/backups"; then break; fi
    sleep 1
  done
  "$ROOT/build/backup_test" --gtest_filter='*/s3:RealS3.*'
}

weed=$(seaweedfs)
"$ROOT/scripts/build.sh" backup_test
rm -rf "$WORK/s3" && mkdir -p "$WORK/s3/data"
cd "$WORK/s3" || exit
write_s3_logins
export SLIPWAY_TEST_S3=http://127.0.0.1:8333
export -f in_isolation
# shellcheck disable=SC2016 # The inner shell expands it.
expect_exit 0 unshare --net bash -ec 'in_isolation "$0"' "$weed"
expect_text output "[  PASSED  ] 5 tests"
