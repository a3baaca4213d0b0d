# shellcheck shell=bash
# What every scenario starts with. It runs in $WORK/cluster, beside its cluster.yaml.

source "$(dirname "${BASH_SOURCE[0]}")/../../../scripts/lib/common.sh"
source "$ROOT/tests/lab/lib/workspace.sh"
source "$ROOT/tests/lab/lib/checks.sh"
source "$ROOT/tests/lab/lib/parts.sh"
source "$ROOT/tests/lab/lib/cluster.sh"
source "$ROOT/tests/lab/lib/restarts.sh"
source "$ROOT/tests/lab/lib/workloads.sh"
source "$ROOT/tests/lab/lib/steady.sh"
source "$ROOT/tests/lab/lib/certificates.sh"

set -E
trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR
trap end_jobs EXIT

mkdir -p "$WORK/cluster"
cd "$WORK/cluster" || exit
