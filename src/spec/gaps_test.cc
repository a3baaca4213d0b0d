#include "spec/gaps.h"

#include <gtest/gtest.h>

#include "base/files.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::spec {
namespace {

void CollectValues(const doc::YamlNode& node, std::vector<SourceRange>& values) {
  if (node.is_scalar()) values.push_back(node.where);
  for (const doc::YamlNode* item : node.items) CollectValues(*item, values);
  for (const auto& entry : node.entries) CollectValues(*entry.value, values);
}

TEST(Gaps, AreNamedWithWhatBelongsThere) {
  EXPECT_EQ(LoadText(R"(apiVersion: slipway/v1
name: a
machines: {provider: ssh}
pools:
  all:
    roles: [control-plane, etcd]
    hosts:
      - {name: cp-1, address: "FILL IN: the address of cp-1"}
)")
                .diagnostics.Format(),
            R"(cluster.yaml:8:31: error: pools.all.hosts[0].address: fill in the address of cp-1
    8 |       - {name: cp-1, address: "FILL IN: the address of cp-1"}
      |                               ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
hint: replace this text, as in address: 192.0.2.11
)");
}

TEST(Gaps, AnyValueOfAnExampleMayBeOneAndGivesOneError) {
  size_t tried = 0;
  for (const char* name : {"ssh", "hetzner", "local", "flatcar"}) {
    const std::string text =
        testing::Must(ReadFile(fmt::format("examples/{}.yaml", name))) +
        "scheduler: {config: {profiles: [{schedulerName: a}]}}\n"
        "containerd: {credentials: [{host: a.example, username: a, password: {env: A}}]}\n";
    std::vector<SourceRange> values;
    CollectValues(*doc::ReadYaml(text, "").root, values);
    for (const SourceRange& value : values) {
      const std::string edited =
          std::string(text).replace(value.begin, value.end - value.begin, "'FILL IN: it'");
      const Diagnostics said = LoadText(edited).diagnostics;
      EXPECT_EQ(said.error_count(), size_t{1}) << said.Format();
      EXPECT_NE(said.Format().find(": fill in it\n"), std::string::npos) << said.Format();
      ++tried;
    }
  }
  EXPECT_GT(tried, size_t{100});
}

}  // namespace
}  // namespace slipway::spec
