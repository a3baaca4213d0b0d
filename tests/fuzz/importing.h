// What the targets of other tools' files share.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "import/conversion.h"
#include "import/input.h"

namespace slipway::fuzz {

inline const std::string kImportData = "src/import/testdata/";

// One way for an input to reach the product, as a file of that name in a folder of its own.
struct Reading {
  std::string_view file_name;
  // Of the file's text, for a parser alone, which runs many times as fast as an importer.
  Status (*parse)(std::string_view text, const std::string& file_name) = nullptr;
  Result<imports::Imported> (*importer)(const std::string& path) = nullptr;
  std::vector<std::string> seeds;  // Below kImportData.
};

std::vector<std::string> SeedsOf(std::span<const Reading> readings);
// The input's first byte picks the reading.
bool RunReading(std::span<const Reading> readings, std::string_view input);

// Every part has a line of `text`, and what cannot be evaluated says why.
void CheckPlaces(const imports::Input& input, std::string_view text);

}  // namespace slipway::fuzz
