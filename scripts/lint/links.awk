# Checks that each relative link in the given Markdown files leads to a file, and to a heading if it names one.
# Run it at the top of the checkout.

FNR == 1 {
  folder = FILENAME
  sub(/[^\/]*$/, "", folder)
  fenced = 0
}

/^ *```/ { fenced = !fenced }

!fenced {
  rest = $0
  gsub(/`[^`]*`/, "", rest)
  while (match(rest, /\]\([^) ]+\)/)) {
    link = substr(rest, RSTART + 2, RLENGTH - 3)
    rest = substr(rest, RSTART + RLENGTH)
    if (link ~ /^[a-z]+:/) continue
    split(link, parts, "#")
    count++
    place[count] = FILENAME ":" FNR
    target[count] = parts[1] == "" ? FILENAME : folder parts[1]
    anchor[count] = parts[2]
  }
}

END {
  for (i = 1; i <= count; i++) {
    if (!exists(target[i])) {
      complain(place[i], "there is no file " target[i])
    } else if (anchor[i] != "" && !has_heading(target[i], anchor[i])) {
      complain(place[i], target[i] " has no heading #" anchor[i])
    }
  }
  exit failed
}

# By the shell, since awk cannot open a folder.
function exists(path,    quoted) {
  if (!(path in found)) {
    quoted = path
    gsub(/'/, "'\"'\"'", quoted)
    found[path] = system("test -e '" quoted "'") == 0
  }
  return found[path]
}

# Headings are named as GitHub names them: the second of one name ends in -1.
function has_heading(file, name,    line, in_code, seen) {
  if (!(file in indexed)) {
    indexed[file] = 1
    while ((getline line < file) > 0) {
      if (line ~ /^ *```/) in_code = !in_code
      if (in_code || !sub(/^#+ +/, "", line)) continue
      line = tolower(line)
      gsub(/[^a-z0-9_ -]/, "", line)
      gsub(/ /, "-", line)
      headings[file, seen[line] ? line "-" seen[line] : line] = 1
      seen[line]++
    }
    close(file)
  }
  return (file, name) in headings
}

function complain(where, message) {
  print where ": error: " message
  failed = 1
}
