#include "cli/import_view.h"

#include <algorithm>

#include "base/text.h"
#include "cli/terminal.h"
#include "doc/codec.h"

namespace slipway::cli {
namespace {

using imports::KeyStatus;

void SayList(std::string_view heading, const std::vector<std::string>& lines) {
  constexpr size_t kMostShown = 20;
  if (lines.empty()) return;
  Say(fmt::format("{}\n", heading), Colour::kYellow);
  for (size_t i = 0; i < std::min(lines.size(), kMostShown); ++i) Say("  " + OneLine(lines[i]) + "\n");
  if (lines.size() > kMostShown)
    Say(fmt::format("  and {} more, which the file has\n", lines.size() - kMostShown));
}

}  // namespace

doc::Value ImportedAsJson(const imports::Imported& imported) {
  doc::Value keys = doc::Array();
  for (const imports::KeyReport& report : imported.keys) {
    keys.Append(doc::Object({{"key", report.source.key},
                             {"status", doc::Encode(report.status)},
                             {"to", Join(report.to, ", ")},
                             {"reason", report.reason},
                             {"file", report.source.place.file},
                             {"line", report.source.place.line}}));
  }
  return doc::Object({{"cluster", imported.cluster}, {"keys", keys}});
}

void SayImportSummary(const imports::Imported& imported) {
  const auto count = [&](KeyStatus status) {
    return std::ranges::count(imported.keys, status, &imports::KeyReport::status);
  };
  Say(fmt::format("{}: {} mapped, {} obsolete, {} unsupported.\n", Counted(imported.keys.size(), "key"),
                  count(KeyStatus::kMapped), count(KeyStatus::kObsolete), count(KeyStatus::kUnsupported)));
  std::vector<std::string> lines;
  for (const imports::KeyReport& report : imported.keys) {
    if (report.status == KeyStatus::kUnsupported)
      lines.push_back(
          fmt::format("{} {}: {}", report.source.place.ToString(), report.source.key, report.reason));
  }
  SayList("Not carried over:", lines);
  lines.clear();
  for (size_t i = 0; i < imported.gaps.size(); ++i)
    lines.push_back(imported.gaps[i] + ": " + imported.wanted.at(i));
  SayList("To fill in:", lines);
  SayList("To mend by hand:", imported.errors);
  SayList("Secrets come from these variables:", imported.variables);
}

void ShowImported(const imports::Imported& imported, bool json) {
  if (json) {
    PrintJson(ImportedAsJson(imported));
  } else {
    Print(imported.cluster);
  }
  SayImportSummary(imported);
}

}  // namespace slipway::cli
