# shellcheck shell=bash
# Prometheus's own promtool runs the alert rules. Needs no machine; `restore` checks that hosts serve their metrics.

source "$ROOT/tests/lab/lib/servers.sh"

expect_exit 0 "$(debian_package promtool)/usr/bin/promtool" test rules "$FIXTURES/alerts-test.yaml"
expect_text output SUCCESS
