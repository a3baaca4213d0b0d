# Joins facts of one kind, sorted by name, component and minor, into the lines of a table.

function finish(    key) {
  if (name == "") return
  key = name SUBSEP first " " last SUBSEP lock
  if (key in components) component = components[key] "," component
  components[key] = component
}

{
  split($4, version, ".")
  if ($2 != name || $3 != component || $5 != lock || version[2] != previous + 1) {
    finish()
    name = $2
    component = $3
    first = $4
    lock = $5
  }
  last = $4
  previous = version[2]
}

END {
  finish()
  for (key in components) {
    split(key, part, SUBSEP)
    who = split(components[key], unused, ",") == 5 ? "kubernetes" : components[key]
    print part[1], part[2], who (part[3] == "" ? "" : " " part[3])
  }
}
