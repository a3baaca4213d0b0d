#include "cli/kubeconfig_file.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "doc/yaml.h"
#include "render/kubeconfig.h"
#include "support/testing.h"

namespace slipway::cli {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

class KubeconfigFile : public ::testing::Test {
 protected:
  Status MergeInto(const std::string& text) {
    TRY(WriteFileAtomically(path_, text, 0644));
    return MergeIntoFile(ours_, path_);
  }

  testing::TempDir folder_;
  std::string path_ = folder_ / "config";
  doc::Value ours_ =
      render::Kubeconfig("prod", "admin", doc::Object({{"server", "new"}}), doc::Object(), "prod");
};

TEST_F(KubeconfigFile, ReplacesOnlyWhatHasItsNames) {
  ASSERT_OK(
      MergeInto("\xef\xbb\xbf"
                "kind: Config\r\npreferences: {colors: true}\r\nusers: null\r\n"
                "clusters:\r\n- {name: prod, cluster: {server: old, proxy-url: x}}\r\n- {name: '0123', "
                "cluster: {server: 'no'}}\r\n"
                "contexts: [{name: prod, context: {namespace: web, user: someone}}]\r\n"));
  EXPECT_EQ(Must(doc::ParseYaml(Must(ReadFile(path_)))), Must(doc::ParseYaml(R"(
apiVersion: v1
kind: Config
preferences: {colors: true}
users: [{name: admin, user: {}}]
clusters: [{name: '0123', cluster: {server: 'no'}}, {name: prod, cluster: {server: new, proxy-url: x}}]
contexts: [{name: prod, context: {cluster: prod, namespace: web, user: admin}}]
current-context: prod)")));
}

TEST_F(KubeconfigFile, MakesAnEmptyOnePrivateAndKeepsALink) {
  ASSERT_OK(WriteFileAtomically(folder_ / "real", "", 0644));
  std::filesystem::create_symlink("real", path_);
  ASSERT_OK(MergeIntoFile(ours_, path_));
  EXPECT_TRUE(std::filesystem::is_symlink(path_));
  EXPECT_EQ(std::filesystem::status(path_).permissions(), static_cast<std::filesystem::perms>(0600));
  EXPECT_EQ(Must(doc::ParseYaml(Must(ReadFile(folder_ / "real")))), ours_);
}

TEST_F(KubeconfigFile, LeavesAnyOtherFileAlone) {
  for (const char* text :
       {"kind: Pod", "apiVersion: slipway/v1", "users: {a: b}", "words", "a: [", "name: prod",
        "clusters: [{name: prod, cluster: {server: old, certificate-authority-data: x}}]"}) {
    EXPECT_FALSE(MergeInto(text).ok()) << text;
    EXPECT_EQ(Must(ReadFile(path_)), text);
  }
  ASSERT_OK(WriteFileAtomically(path_ + ".lock", "", 0644));
  EXPECT_THAT(MessageOf(MergeInto("")), HasSubstr("config.lock"));
}

}  // namespace
}  // namespace slipway::cli
