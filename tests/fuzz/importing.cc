#include "fuzz/importing.h"

#include "base/text.h"
#include "doc/yaml.h"
#include "fuzz/files.h"
#include "fuzz/target.h"
#include "spec/load.h"

namespace slipway::fuzz {
namespace {

void CheckImported(const imports::Imported& imported) {
  const Result<doc::Value> tree = doc::ParseYaml(imported.cluster);
  Require(tree.ok(), "an import writes YAML", imported.cluster);
  for (const imports::KeyReport& key : imported.keys) {
    Require(key.status == imports::KeyStatus::kMapped || !key.reason.empty(),
            "a key that is left out has a reason", key.source.key);
  }
  Require(imported.gaps.size() == imported.wanted.size(), "each gap says what belongs in it");
  if (!imported.errors.empty()) return;
  for (const Diagnostic& said : spec::LoadWithOutside(imported.cluster, {}).diagnostics.Sorted()) {
    Require(said.severity != Severity::kError || said.message.find(": fill in ") != std::string::npos,
            "an import that reports no error is valid but for its gaps",
            said.message + "\n" + imported.cluster);
  }
}

void CheckLines(const imports::Input& input, size_t lines) {
  Require(input.place.line <= lines, "a value has a place in its file", input.place.ToString());
  Require(input.kind != imports::Input::Kind::kOpaque || !input.why_opaque.empty(),
          "an opaque value says why");
  for (const imports::Input& child : input.children) CheckLines(child, lines);
}

}  // namespace

std::vector<std::string> SeedsOf(std::span<const Reading> readings) {
  std::vector<std::string> seeds;
  for (size_t i = 0; i < readings.size(); ++i) {
    for (const std::string& path : readings[i].seeds)
      seeds.push_back(WithChoice(i, TextAt(kImportData + path)));
  }
  return seeds;
}

bool RunReading(std::span<const Reading> readings, std::string_view input) {
  const size_t choice = TakeChoice(input, readings.size());
  const Reading& reading = readings[choice];
  const std::string path =
      WriteScratch(fmt::format("{}-{}/{}", choice, reading.file_name, reading.file_name), input);
  if (reading.importer != nullptr) {
    const Result<imports::Imported> imported = reading.importer(path);
    if (imported.ok()) CheckImported(*imported);
    return imported.ok();
  }
  const Result<std::string> text = imports::ReadText(path);
  const Status parsed = text.ok() ? reading.parse(*text, path) : text.error();
  if (!parsed.ok())
    Require(parsed.error().message.find(path) != std::string::npos, "an error has a place",
            parsed.error().message);
  return parsed.ok();
}

void CheckPlaces(const imports::Input& input, std::string_view text) {
  CheckLines(input, static_cast<size_t>(std::ranges::count(text, '\n')) + 1);
}

}  // namespace slipway::fuzz
