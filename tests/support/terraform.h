// For the tests of the importers that read Terraform's files.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "import/formats.h"
#include "import/terraform/arguments.h"
#include "spec/gaps.h"
#include "support/imported.h"

namespace slipway::testing {

using FileTexts = std::map<std::string, std::string>;

// What an importer made. Making one checks what every import promises.
class Outcome {
 public:
  explicit Outcome(Result<imports::Imported> result)
      : imported_(Must(std::move(result))), file_(Must(doc::ParseYaml(imported_.cluster))) {
    const Diagnostics found = spec::LoadWithOutside(imported_.cluster, {}).diagnostics;
    EXPECT_EQ(found.error_count(), imported_.gaps.size()) << found.Format() << imported_.cluster;
    for (const imports::KeyReport& report : imported_.keys) {
      EXPECT_GT(report.source.place.line, 0U) << report.source.key;
      EXPECT_FALSE(report.status == imports::KeyStatus::kMapped ? report.to.empty() : report.reason.empty())
          << report.source.key;
    }
  }

  // A scalar as text, "(gap)", or else JSON without its quotes. Empty if the file lacks the key.
  std::string operator[](std::string_view key) const {
    const doc::Value& value = imports::ValueAt(file_, imports::SplitKey(key));
    if (spec::WantedByGap(value.text())) return "(gap)";
    if (!value.is_list() && !value.is_map()) return imports::TextOf(value);
    std::string json = doc::ToJson(value);
    std::erase(json, '"');
    return json;
  }

  // "LINE STATUS TO...: REASON", a line for each time that the input has the key.
  std::string Report(std::string_view key) const {
    std::vector<std::string> lines;
    for (const auto& [source, status, to, reason] : imported_.keys) {
      if (source.key != key) continue;
      lines.push_back(fmt::format("{} {}{}{}{}{}", source.place.line,
                                  EnumNames(status)[static_cast<size_t>(status)], to.empty() ? "" : " ",
                                  Join(to, " "), reason.empty() ? "" : ": ", reason));
    }
    return Join(lines, "\n");
  }

  std::string Everything() const { return AllTextOf(imported_); }
  const std::vector<std::string>& gaps() const { return imported_.gaps; }
  const doc::Value& file() const { return file_; }

 private:
  imports::Imported imported_;
  doc::Value file_;
};

// Imports `name` from a folder of those files, or the folder itself.
inline Result<imports::Imported> ImportFrom(Importer importer, const FileTexts& files,
                                            const std::string& name = "") {
  const TempDir folder;
  for (const auto& [path, text] : files) TRY(WriteFileAtomically(folder / path, text, 0600));
  return importer(folder / name);
}

inline Outcome OutcomeOf(Importer importer, const std::string& text,
                         const std::string& name = "terraform.tfvars") {
  return Outcome(ImportFrom(importer, {{name, text}}, name));
}

// The names in a copy of a tool's variables.tf or VARIABLES.md, or none if there is no such copy.
inline std::set<std::string> DeclaredVariables(const std::string& source) {
  std::set<std::string> names;
  const std::string text = ReadFile("../shared/reference/sources/" + source).ValueOr("");
  for (const std::string& line : Lines(text)) {
    const bool heading = line.find('_') != std::string::npos &&
                         line.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
    if (line.starts_with("variable \"")) names.insert(Split(line, '"')[1]);
    if (heading) names.insert(line);
  }
  return names;
}

// Each name is known, and is accounted for whatever kind of value it is given.
inline void ExpectKnows(Importer importer, const std::set<std::string>& names) {
  for (const char* value : {"\"text\"", "\"\"", "3", "-1", "true", "null", "[]", "[\"a\", \"b\"]",
                            "[{ a = 1 }]", "{ a = \"b\" }", "file(\"x\")"}) {
    SCOPED_TRACE(value);
    std::string text = "made_up = 1\n";
    for (const std::string& name : names) text += fmt::format("{} = {}\n", name, value);
    const Outcome outcome = OutcomeOf(importer, text);
    const auto unknown = ::testing::HasSubstr(std::string(imports::terraform::kUnknownVariable));
    EXPECT_THAT(outcome.Report("made_up"), unknown);
    for (const std::string& name : names)
      EXPECT_THAT(outcome.Report(name), ::testing::AllOf(::testing::Ne(""), ::testing::Not(unknown))) << name;
  }
}

}  // namespace slipway::testing
