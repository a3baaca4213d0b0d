#include "cli/login_entry.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/text.h"
#include "doc/yaml.h"
#include "render/kubeconfig.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::cli {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

constexpr std::string_view kDex =
    "auth: {issuer: 'https://dex.example', providers: [{name: a, type: htpasswd, users: {file: none}}]}\n";
constexpr std::string_view kOwn = "apiServer: {oidc: [{issuer: 'https://own.example', audiences: [x, y]}]}\n";

Result<LoginOptions> Choose(std::string_view settings, const LoginOptions& given = {}) {
  const std::string text = fmt::format(
      "apiVersion: slipway/v1\nname: a\npools: {{all: {{roles: [control-plane, etcd], count: 1}}}}\n{}",
      settings);
  return ChooseLogin(spec::LoadText(text).spec.value(), given);
}

TEST(ChooseLogin, PrefersDexAndTakesOnlyWhatTheApiServersDo) {
  const std::string both = std::string(kDex) + std::string(kOwn);
  const LoginOptions dex = Must(Choose(both));
  EXPECT_EQ(dex.issuer + " " + dex.client_id, "https://dex.example slipway");
  EXPECT_TRUE(Contains(dex.scopes, "federated:id"));
  EXPECT_TRUE(Must(Choose(both, {.issuer = "https://own.example", .client_id = "y"})).scopes.empty());
  EXPECT_EQ(MessageOf(Choose(kOwn)), "--client-id must be one of those that the API servers take: x, y");
  EXPECT_THAT(MessageOf(Choose(kDex, {.issuer = "https://own.example"})), HasSubstr("--issuer must be"));
  EXPECT_THAT(MessageOf(Choose("")), HasSubstr("nowhere to log in"));
  EXPECT_THAT(
      MessageOf(Choose("apiServer: {oidc: [{issuer: 'https://a.example', audiences: x, ca: {file: none}}]}")),
      HasSubstr("the file none, which is not here"));
}

TEST(FindLogin, ReadsBackWhatAKubeconfigWasGivenAcrossFiles) {
  const testing::TempDir folder;
  const LoginOptions login{"https://a.example", "-x y", {"a", "b:c"}, "QQ==", 8000};
  const std::string first = folder / "first", second = folder / "second", absent = folder / "absent";
  ASSERT_OK(WriteFileAtomically(
      first, doc::ToYaml(render::Kubeconfig("c", "admin", {}, doc::Object(), "admin")), 0600));
  ASSERT_OK(WriteFileAtomically(
      second, doc::ToYaml(render::Kubeconfig("c", "all", {}, LoginUser(login), "all")), 0600));
  EXPECT_TRUE(LoginUser(Must(FindLogin({absent, second, first}, ""))) == LoginUser(login));
  EXPECT_TRUE(LoginUser(Must(FindLogin({first, second}, "all"))) == LoginUser(login));
  EXPECT_THAT(MessageOf(FindLogin({first, second}, "")), HasSubstr("'admin' is not one that logs in"));
  EXPECT_THAT(MessageOf(FindLogin({first}, "all")), HasSubstr("has no context 'all'"));
  EXPECT_THAT(MessageOf(FindLogin({absent}, "")), HasSubstr("there is no kubeconfig"));
}

}  // namespace
}  // namespace slipway::cli
