// Looking at what an importer has made.
#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "base/text.h"
#include "doc/codec.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "import/conversion.h"
#include "import/output/key_path.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::testing {

using Importer = Result<imports::Imported> (*)(const std::string& path);

// With the file's name as "input" wherever it shows.
inline Result<imports::Imported> ImportText(Importer importer, std::string_view text) {
  const TempDir folder;
  TRY(WriteFileAtomically(folder / "input", text, 0600));
  Result<imports::Imported> imported = importer(folder / "input");
  const auto shortened = [above = (folder / "").string()](std::string said) {
    for (size_t at = said.find(above); at != std::string::npos; at = said.find(above))
      said.erase(at, above.size());
    return said;
  };
  if (!imported.ok()) return Refused("{}", shortened(imported.error().message));
  imported->cluster = shortened(imported->cluster);
  return imported;
}

// As JSON.
inline std::string WrittenAt(const imports::Imported& imported, std::string_view key) {
  return doc::ToJson(imports::ValueAt(Must(doc::ParseYaml(imported.cluster)), imports::SplitKey(key)));
}

// "STATUS KEYS: REASON", of the last key with that name.
inline std::string FateOf(const imports::Imported& imported, std::string_view key) {
  std::string fate = "(not reported)";
  for (const imports::KeyReport& report : imported.keys) {
    if (report.source.key != key) continue;
    fate = doc::Encode(report.status).text() + (report.to.empty() ? "" : " " + Join(report.to, " ")) +
           (report.reason.empty() ? "" : ": " + report.reason);
  }
  return fate;
}

// The errors of validation other than gaps.
inline std::vector<std::string> MistakesIn(const imports::Imported& imported) {
  std::vector<std::string> mistakes;
  for (const Diagnostic& said : spec::LoadWithOutside(imported.cluster, {}).diagnostics.Sorted()) {
    if (said.severity == Severity::kError && said.message.find(": fill in ") == std::string::npos)
      mistakes.push_back(said.message);
  }
  return mistakes;
}

// All that could be printed of it.
inline std::string AllTextOf(const imports::Imported& imported) {
  std::string text = imported.cluster + Join(imported.wanted, "\n") + Join(imported.errors, "\n");
  for (const imports::KeyReport& report : imported.keys)
    text += report.source.key + Join(report.to, " ") + report.reason;
  return text;
}

// With a byte-order mark and CRLF, and no final newline.
inline std::string AsWindowsSavesIt(std::string_view text) {
  return "\xef\xbb\xbf" + Join(Lines(text), "\r\n");
}

}  // namespace slipway::testing
