// Showing a cluster file that `import` or `adopt` has made.
#pragma once

#include "doc/value.h"
#include "import/conversion.h"

namespace slipway::cli {

// {"cluster": TEXT, "keys": [{"key", "status", "to", "reason", "file", "line"}]}
doc::Value ImportedAsJson(const imports::Imported& imported);
// On standard error: how many keys went where, what is not carried over, and the gaps.
void SayImportSummary(const imports::Imported& imported);
// The cluster file or the JSON on standard output, and then the summary.
void ShowImported(const imports::Imported& imported, bool json);

}  // namespace slipway::cli
