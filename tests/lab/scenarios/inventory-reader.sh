# shellcheck shell=bash
# The reader of Ansible inventories agrees with Debian's ansible-inventory. Needs no machine.

source "$ROOT/scripts/lib/debian.sh"

need_packages ansible-core
"$ROOT/scripts/build.sh" import_test
rm -rf "$WORK/ansible" && mkdir -p "$WORK/ansible"
cd "$WORK/ansible" || exit

# With no network, and with no configuration of the user's.
expect_exit 0 env -i -C "$ROOT" PATH=/usr/bin:/bin "HOME=$PWD" SLIPWAY_TEST_ANSIBLE=1 \
  unshare --net build/import_test --gtest_filter='RealAnsible.*'
expect_text output "[  PASSED  ] 5 tests"
figure "ansible-core $(dpkg-query -W -f '${Version}' ansible-core)"
