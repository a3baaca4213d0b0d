// For the tests of the catalogue: the files in src/render/addons/testdata, edited and rendered.
#pragma once

#include <gmock/gmock.h>

#include "base/files.h"
#include "doc/yaml.h"
#include "render/render.h"
#include "render/versions.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::render {

// `edit` is YAML that is merged into the file. `outside` is as in Spec::OutsideTexts.
inline model::Desired DesireExample(std::string_view name, std::string_view edit = "{}",
                                    const std::map<std::string, std::string>& outside = {}) {
  using testing::Must;
  doc::Value file =
      Must(doc::ParseYaml(Must(ReadFile(fmt::format("src/render/addons/testdata/{}.yaml", name)))));
  doc::Merge(file, Must(doc::ParseYaml(edit)));
  const spec::LoadResult loaded = spec::LoadWithOutside(doc::ToYaml(file), outside);
  if (!loaded.spec) throw std::runtime_error(loaded.diagnostics.Format());
  const spec::Spec& spec = *loaded.spec;
  return Render(spec, Must(Resolve(spec, {}, ChooseVersions(spec, std::nullopt, {}))));
}

}  // namespace slipway::render
