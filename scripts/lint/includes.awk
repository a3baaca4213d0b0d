# For each source file named on standard input, prints one line: the file, then every project header
# that it includes, directly or not. Far faster than the preprocessor, and needs no build folder.

{
  split("", seen)
  print substr(visit($0), 2)
}

function visit(file,    headers, count, i, found) {
  if (file in seen) return ""
  seen[file] = 1
  found = " " file
  count = split(direct_includes(file), headers, " ")
  for (i = 1; i <= count; i++) found = found visit(headers[i])
  return found
}

function direct_includes(file,    line, parts, names, count, i, list) {
  if (file in includes) return includes[file]
  # Read to the end before resolving: awk has only one open stream for each file name.
  while ((getline line < file) > 0) {
    if (line ~ /^#include "/ && split(line, parts, "\"")) names[++count] = parts[2]
  }
  close(file)
  for (i = 1; i <= count; i++) list = list " " resolve(names[i], file)
  return includes[file] = list
}

function resolve(name, includer,    folder) {
  folder = includer
  sub(/[^\/]*$/, "", folder)
  if (exists(folder name)) return folder name
  if (exists("src/" name)) return "src/" name
  if (exists("tests/" name)) return "tests/" name
  return exists(name) ? name : ""
}

function exists(file,    line, status) {
  status = (getline line < file)
  close(file)
  return status >= 0
}
