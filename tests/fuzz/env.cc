// Files of variables, and the importer of etcd's.

#include "base/text.h"
#include "fuzz/importing.h"
#include "fuzz/target.h"
#include "import/env_file.h"
#include "import/formats.h"

namespace slipway::fuzz {
namespace {

Status Parse(std::string_view text, const std::string& file_name) {
  TRY_ASSIGN(const std::vector<imports::Input> variables, imports::ReadEnvFile(text, file_name));
  for (const imports::Input& variable : variables) {
    CheckPlaces(variable, text);
    const std::string line = variable.name + "=" + ShellQuote(variable.Text());
    const std::vector<imports::Input> again = Must(imports::ReadEnvFile(line, file_name));
    Require(again.size() == 1 && again[0].name == variable.name && again[0].Text() == variable.Text(),
            "a value that is quoted for a shell reads the same", line);
  }
  return {};
}

std::span<const Reading> Readings() {
  static const std::vector<Reading> readings{
      {.file_name = "etcd.env", .parse = Parse, .seeds = {"etcd-env/etcd.env"}},
      {.file_name = "etcd.env", .importer = imports::ImportEtcdEnv, .seeds = {"etcd-env/etcd.env"}}};
  return readings;
}

std::vector<std::string> Seeds() { return SeedsOf(Readings()); }
bool Run(std::string_view input) { return RunReading(Readings(), input); }

}  // namespace

const Target kEnv{.name = "env", .seeds = Seeds, .run = Run};

}  // namespace slipway::fuzz
