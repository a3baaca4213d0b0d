#include "spec/manifests.h"

#include <gmock/gmock.h>

#include "doc/json.h"
#include "support/testing.h"

namespace slipway::spec {
namespace {

const std::string kStart = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";

std::string DataOf(const std::string& text) {
  return doc::ToJson(testing::Must(ReadManifests(text)).back()["data"]);
}

TEST(Manifests, ALastBlockKeepsItsLineEnding) {
  EXPECT_EQ(DataOf(kStart + "data: |\n  text"), R"("text\n")");
  EXPECT_EQ(DataOf(kStart + "data: |\r\n  text\r\n"), R"("text\n")");
}

TEST(Manifests, HaveTheScalarsOfKubernetes) {
  EXPECT_EQ(DataOf(kStart + "data: [y, N, off, 0644, 'y', .inf]"), R"([true,false,false,420,"y",".inf"])");
}

TEST(Manifests, AMistakeHasItsLineInTheFile) {
  EXPECT_THAT(testing::MessageOf(ReadManifests("%YAML 1.1\n---\n" + kStart + "---\n\nkind: Secret\n")),
              ::testing::HasSubstr("the document at line 8"));
}

}  // namespace
}  // namespace slipway::spec
