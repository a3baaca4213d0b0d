# Checks that includes point one way: a folder under src/ may include itself and the rows above it.
# Tests may include anything.

BEGIN {
  count = split("base;doc net crypto;model;spec;render;plan;clients;lab login backup;machines bundle;" \
                "observe rollout;apply;node controllers import;cli", rows, ";")
  for (i = 1; i <= count; i++) {
    split(rows[i], folders, " ")
    for (j in folders) row[folders[j]] = i
  }
  # Includes within a row.
  allowed["net", "crypto"] = 1
  allowed["node", "controllers"] = 1
}

FNR == 1 {
  checked = split(FILENAME, path, "/") > 2 && path[1] == "src" && FILENAME !~ /_test\.cc$/
  own = path[2]
  if (checked && !(own in row)) {
    complain("src/" own " has no row in scripts/lint/layers.awk")
    checked = 0
  }
}

checked && /^#include "[^"]*\// {
  split($0, included, /["\/]/)
  other = included[2]
  if (other != own && !((own, other) in allowed) && !(other in row && row[other] < row[own])) {
    complain(own " may not include " other)
  }
}

function complain(message) {
  print FILENAME ":" FNR ": error: " message
  failed = 1
}

END { exit failed }
