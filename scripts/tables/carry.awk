# Reads the facts of the newest version that was run, then changes.txt. Prints the facts of each of `minors`.

function apply(line,    word, count, component, i, c, key) {
  count = split(line, word, " ")
  split(word[4] == "kubernetes" ? everyone : word[4], component, ",")
  for (i = 5; i <= count; i++) {
    for (c in component) {
      key = word[3] " " word[i] " " component[c]
      if (word[2] == "add") {
        if (!(key in known)) known[key] = ""
      } else if (!(key in known)) {
        print "changes.txt: " word[1] " has no " key >"/dev/stderr"
        exit 1
      } else if (word[2] == "remove") {
        delete known[key]
      } else {
        known[key] = " " substr(word[2], length("lock-") + 1)
      }
    }
  }
}

BEGIN { everyone = "kube-apiserver,kube-controller-manager,kube-proxy,kube-scheduler,kubelet" }
NR == FNR { known[$1 " " $2 " " $3] = $5 ? " " $5 : "" }
NR != FNR && /^[0-9]/ { changes[$1, ++changed[$1]] = $0 }
END {
  total = split(minors, minor, " ")
  for (m = 1; m <= total; m++) {
    for (n = 1; n <= changed[minor[m]]; n++) apply(changes[minor[m], n])
    for (fact in known) print fact, minor[m] known[fact]
  }
}
