# shellcheck shell=bash
# Timing commands and printing figures. Needs common.sh.

now_ms() { echo $((${EPOCHREALTIME/[.,]/} / 1000)); }
seconds() { awk -v ms="$1" 'BEGIN { printf "%.1f s", ms / 1000 }'; }
ratio() { awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2f", a / b }'; }
row() { printf '%-62s %-14s %s\n' "$@"; }
median() { sort -n | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }

# timings COUNT COMMAND...: the milliseconds of each run, sorted.
timings() {
  local count=$1 started
  shift
  while ((count-- > 0)); do
    started=$(now_ms)
    "$@" >/dev/null
    echo $(($(now_ms) - started))
  done | sort -n
}

# sample NAME PROGRAM...: runs it, with its output in NAME.out, and adds a line to NAME.samples: the milliseconds
# that passed, the milliseconds of CPU time with its children's, and the peak MB of its largest process.
sample() {
  local name=$1 TIMEFORMAT='%3R %3U %3S' LC_ALL=C
  shift
  # GNU time knows the memory, but only hundredths of a second.
  { time command time -f %M -o "$name.peak" "$@" >"$name.out" 2>"$name.err"; } 2>"$name.times" ||
    die "$* failed:"$'\n'"$(tail -n 20 "$name.out" "$name.err")"
  awk -v kib="$(<"$name.peak")" '{ printf "%.0f %.0f %.0f\n", $1 * 1000, ($2 + $3) * 1000, kib * 1024 / 1e6 }' \
    "$name.times" >>"$name.samples"
}

wall_of() { cut -d ' ' -f 1 "$1.samples" | median; }
cpu_of() { cut -d ' ' -f 2 "$1.samples" | median; }
peak_of() { cut -d ' ' -f 3 "$1.samples" | sort -n | tail -n 1; }

# sample_row LABEL NAME [TARGET]
sample_row() {
  row "$1" "$(wall_of "$2") ms" "CPU $(cpu_of "$2") ms, $(peak_of "$2") MB${3:+; target: $3}"
}

# ratio_row LABEL LARGE SMALL TARGET
ratio_row() {
  row "$1" "$(ratio "$(wall_of "$2")" "$(wall_of "$3")")" "CPU $(ratio "$(cpu_of "$2")" "$(cpu_of "$3")"); target: $4"
}

load_row() { row "load average over the last minute, on $(nproc) cores" "$(cut -d ' ' -f 1 /proc/loadavg)"; }
