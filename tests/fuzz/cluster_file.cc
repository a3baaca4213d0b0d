// The cluster file, from its bytes to the files of its hosts.

#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "fuzz/files.h"
#include "fuzz/target.h"
#include "render/render.h"
#include "render/versions.h"
#include "spec/catalog.h"
#include "spec/load.h"

namespace slipway::fuzz {
namespace {

constexpr size_t kMostHostsToRender = 2;
constexpr std::string_view kOneHost = R"(apiVersion: slipway/v1
name: one
machines: {provider: ssh}
pools: {all: {roles: [control-plane, etcd, worker], hosts: [{name: a, address: 192.0.2.1}]}}
)";

// It reads no file and no variable, whatever the input names.
spec::LoadResult Load(std::string_view text) { return spec::LoadWithOutside(text, {}); }

std::string WithExampleOf(const spec::Declaration& setting) {
  doc::Value part = Must(doc::ParseYaml(setting.example));
  std::vector<std::string> keys = Split(setting.path, '.');
  for (; !keys.empty(); keys.pop_back())
    part = doc::Object({{keys.back() == spec::kAnyName ? "all" : keys.back(), part}});
  doc::Value file = Must(doc::ParseYaml(kOneHost));
  doc::Merge(file, part);
  return doc::ToYaml(file);
}

// The cases of load_test.cc use the settings that go together, and are a step from valid.
void AddMistakes(const std::string& cases, std::vector<std::string>& seeds) {
  std::string fragment;
  for (const std::string& line : Lines(cases)) {
    fragment = line.starts_with("=== ") ? "" : fragment + line + "\n";
    if (!line.starts_with("--- ")) continue;
    doc::Value file = Must(doc::ParseYaml(kOneHost));
    doc::Merge(file, doc::ParseYaml(fragment.substr(0, fragment.rfind(line))).ValueOr(doc::Object()));
    const std::string text = doc::ToYaml(file);
    seeds.push_back(Load(text).spec ? text : "# refused\n" + text);
  }
}

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  for (const char* folder : {"examples", "src/render/addons/testdata", kKeptSet.c_str()})
    std::ranges::move(TextsBelow(folder, ".yaml"), std::back_inserter(seeds));
  for (const spec::Declaration* setting : spec::AllSettings()) {
    if (!Contains(setting->path, '[')) seeds.push_back(WithExampleOf(*setting));
  }
  std::erase_if(seeds, [](const std::string& seed) { return !Load(seed).spec; });
  for (const std::string& cases : TextsBelow("src/spec/testdata", ".txt")) AddMistakes(cases, seeds);
  return seeds;
}

void CheckDiagnostics(const Diagnostics& said) {
  for (const LocatedDiagnostic& one : said.Sorted()) {
    Require(!one.message.empty(), "a diagnostic says something");
    Require(!one.where || (one.where->begin <= one.where->end && one.where->end <= said.text().size()),
            "a diagnostic's place is in the file", one.message);
  }
  const std::string shown = said.Format();
  Require(Printable(shown) == shown, "diagnostics are safe for a terminal", Printable(shown));
}

void Render(const spec::Spec& spec) {
  const auto layout = render::Resolve(spec, {}, render::ChooseVersions(spec, std::nullopt, {}));
  if (!layout.ok() || layout->hosts.size() > kMostHostsToRender) return;
  for (const auto& [path, content] : render::RenderedFiles(render::Render(spec, *layout))) {
    Require(!path.starts_with('/') && !Contains(Split(path, '/'), "..") && !Contains(path, '\0'),
            "`render` writes only into its folder", path);
  }
}

bool Run(std::string_view input) {
  const spec::LoadResult loaded = Load(input);
  CheckDiagnostics(loaded.diagnostics);
  Require(loaded.spec.has_value() != loaded.diagnostics.has_errors(), "a file is valid or has an error");
  if (!loaded.spec) return false;
  // The record keeps the text as JSON, and hosts load it from there.
  const spec::LoadResult again = Load(Must(doc::ParseJson(doc::ToJson(loaded.spec->text()))).text());
  Require(again.spec && again.spec->text() == loaded.spec->text(), "a host can load what the operator could");
  Render(*loaded.spec);
  return true;
}

}  // namespace

const Target kClusterFile{.name = "cluster-file", .seeds = Seeds, .run = Run, .tree_share = 70};

}  // namespace slipway::fuzz
