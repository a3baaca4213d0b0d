#include "cli/saved_plan.h"

#include "base/files.h"
#include "support/testing.h"

namespace slipway::cli {
namespace {

apply::Prepared Example() {
  apply::Prepared prepared;
  prepared.desired.hosts["a"].components.push_back({.name = "containerd", .given = {{"password", "1"}}});
  prepared.plan.Add({.action = model::Action::kRestart, .host = "a", .target = "containerd"});
  return prepared;
}

TEST(SavedPlan, NoSecretHasAPartInTheFingerprint) {
  apply::Prepared other = Example();
  other.desired.hosts["a"].components[0].given["password"] = "2";
  other.desired.hosts["a"].components[0].settings.Edit()["containerd.registries"] = "2";
  other.desired.given["2"] = "hunter2";
  EXPECT_EQ(Fingerprint(other), Fingerprint(Example()));
}

TEST(SavedPlan, DriftAndWhatIsDeferredCount) {
  apply::Prepared other = Example();
  other.plan.steps[0].drift = {"it is not running"};
  EXPECT_NE(Fingerprint(other), Fingerprint(Example()));
  other = Example();
  std::swap(other.plan.steps, other.plan.deferred);
  EXPECT_NE(Fingerprint(other), Fingerprint(Example()));
}

TEST(SavedPlan, RemembersItsSelection) {
  const testing::TempDir folder;
  const std::vector<std::string> only{"a", "component/etcd"};
  ASSERT_OK(SavePlan(folder / "plan.json", Example(), only));
  const SavedPlan saved = testing::Must(ReadSavedPlan(folder / "plan.json"));
  EXPECT_EQ(saved.only, only);
  EXPECT_EQ(saved.fingerprint, Fingerprint(Example()));

  std::string utf16 = "\xff\xfe";
  for (const char ascii : testing::Must(ReadFile(folder / "plan.json"))) utf16 += {ascii, '\0'};
  ASSERT_OK(WriteFileAtomically(folder / "plan.json", utf16, 0644));
  EXPECT_EQ(testing::Must(ReadSavedPlan(folder / "plan.json")).fingerprint, saved.fingerprint);
}

}  // namespace
}  // namespace slipway::cli
