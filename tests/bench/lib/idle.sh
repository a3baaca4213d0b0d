# shellcheck shell=bash
# What Slipway's own services take on a host while nothing happens.

IDLE_SECONDS=60

# Prints each one's unit, process, nanoseconds on a processor, and resident and proportional KiB.
use_on() {
  # shellcheck disable=SC2016 # The host's shell expands these.
  on "$1" 'cd /sys/fs/cgroup/system.slice; for unit in slipway-*.service; do
    read -r pid <$unit/cgroup.procs || continue
    echo ${unit%.service} $pid $(sed -n "s/^usage_usec \(.*\)/\1000/p" $unit/cpu.stat) \
      $(sed -n "s/^[RP]ss: *\([0-9]*\) kB/\1/p" /proc/$pid/smaps_rollup)
  done'
}

# idle_rows HOST...
idle_rows() {
  local host
  for host; do use_on "$host" >"idle-$host.before"; done
  sleep $IDLE_SECONDS
  for host; do
    use_on "$host" | join "idle-$host.before" - | awk -v host="$host" -v seconds=$IDLE_SECONDS '
      function row(label, kib, ns, note) {
        printf "%s\t%.1f MB\t%.2f%% of a core%s\n", label, kib * 1024 / 1e6, ns / seconds / 1e7, note
      }
      $2 != $6 { restarted = 1 }
      { row("idle on " host ": " $1, $8, $7 - $3, "; target: under 20 MB and 0.5%"); kib += $9; ns += $7 - $3 }
      END { row("idle on " host ": all, shared pages counted once", kib, ns); exit restarted || !NR }' |
      while IFS=$'\t' read -r label memory note; do row "$label" "$memory" "$note"; done
  done
}
