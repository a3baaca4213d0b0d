// People's SSH keys: taking one away, and what an observer's can do.
#include "plan/access.h"

#include <filesystem>
#include <fstream>

#include "crypto/digest.h"
#include "sim/story.h"

namespace slipway::sim {
namespace {

using ::testing::Contains;
using testing::MessageOf;
using testing::Must;

constexpr const char* kAdminsKeys = "/home/admin/.ssh/authorized_keys";
constexpr const char* kRootsKeys = "/root/.ssh/authorized_keys";

std::string KeyOf(char letter) {
  constexpr std::string_view kStart("\0\0\0\x0bssh-ed25519\0\0\0\x20", 19);
  return "ssh-ed25519 " + Base64(std::string(kStart) + std::string(32, letter));
}

class Access : public ClusterStory {
 protected:
  void SetUp() override {
    ClusterStory::SetUp();
    for (auto& [name, host] : world.hosts) {
      host.disk.Write("/etc/passwd", "root:x:0:0::/root:/bin/sh\nadmin:x:1000:1000::/home/admin:/bin/sh\n");
      host.disk.Write(kAdminsKeys,
                      "# From the image\n" + KeyOf('x') + " stranger\nno-pty " + KeyOf('b') + " old");
      host.disk.Write(kRootsKeys, KeyOf('b') + "\r\n");
      host.login_key = plan::SshFingerprint(KeyOf('a'));
    }
  }
  // Each letter is a name, and stands for its key.
  ClusterFile With(std::string_view admins, std::string_view observers = "") const {
    const auto map = [](std::string_view letters) {
      std::string text;
      for (const char letter : letters) text += fmt::format("k{}: '{} comment', ", letter, KeyOf(letter));
      return "{" + text + "}";
    };
    return file.With(
        fmt::format("access: {{user: admin, admins: {}, observers: {}}}", map(admins), map(observers)));
  }
};

TEST_F(Access, AKeyThatLeavesIsTakenOutWhereverItStands) {
  ASSERT_TRUE(Succeeds(alice.Apply(With("ab"))));
  EXPECT_TRUE(IsWhole(world, With("ab")));
  world["worker-2"].reachable = false;
  const Report report = alice.Apply(With("a"));
  EXPECT_THAT(report.errors, HasSubstr("worker-2: could not be reached"));
  EXPECT_THAT(report.plan.warnings,
              Contains(HasSubstr("worker-2: a key that has left `access` still logs in")));
  EXPECT_THAT(Lines(world["cp-1"].disk.Text(kAdminsKeys)),
              ElementsAre("# From the image", KeyOf('x') + " stranger", KeyOf('a') + " slipway:ka"));
  EXPECT_EQ(world["cp-1"].disk.Text(kRootsKeys), "");

  world["worker-2"].reachable = true;
  world["cp-1"].disk.Write(kAdminsKeys, "");
  ASSERT_TRUE(Succeeds(alice.Apply(With("a"))));
  EXPECT_THAT(world["worker-2"].disk.Text(kAdminsKeys), Not(HasSubstr(KeyOf('b'))));
  EXPECT_THAT(world["cp-1"].disk.Text(kAdminsKeys), HasSubstr(KeyOf('a')));
}

TEST_F(Access, TheOperatorCannotLockThemselvesOut) {
  EXPECT_THAT(RefusalOf(With("b", "a")), HasSubstr("this would lock you out"));
  ASSERT_TRUE(Succeeds(alice.Apply(With("ab"))));
  for (const ClusterFile& edited : {With("b"), With("b", "a"), file})
    EXPECT_THAT(RefusalOf(edited), HasSubstr("you log in with the key of ka"));
  for (auto& [name, host] : world.hosts) host.login_key = plan::SshFingerprint(KeyOf('x'));
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  EXPECT_THAT(Lines(world["cp-1"].disk.Text(kAdminsKeys)),
              ElementsAre("# From the image", KeyOf('x') + " stranger"));
}

TEST_F(Access, AnObserversKeyIsLeftOnlyWithItsRestriction) {
  ASSERT_TRUE(Succeeds(alice.Apply(With("a", "b"))));
  EXPECT_THAT(Lines(world["cp-1"].disk.Text(kAdminsKeys)),
              ElementsAre("# From the image", KeyOf('x') + " stranger", KeyOf('a') + " slipway:ka",
                          R"(restrict,command="sudo -n /opt/slipway/bin/slipway node observe" )" +
                              KeyOf('b') + " slipway:kb"));
  EXPECT_EQ(world["cp-1"].disk.Text(kRootsKeys), "");
}

TEST_F(Access, AnObserverPlansWithNoSecretAndGetsNothingElse) {
  const testing::TempDir folder;
  std::ofstream(folder / "token") << "guessable";
  file = file.With(fmt::format("os: {{files: [{{path: /etc/token, content: {{file: '{}'}}}}]}}",
                               (folder / "token").string()));
  ASSERT_TRUE(Succeeds(alice.Apply(file)));
  std::filesystem::remove(folder / "token");
  const Operator observer{.world = world, .observer = true};
  EXPECT_THAT(StepsOf(observer.Plan(file)), IsEmpty());
  const Strings files = FilesOf(world);
  const Report report = observer.Apply(file.With(kApiFlag));
  EXPECT_THAT(StepsOf(report, Action::kRestart), ::testing::SizeIs(3));
  EXPECT_THAT(report.errors, HasSubstr("an observer's"));
  EXPECT_TRUE(FilesOf(world) == files);

  SimulatedClock clock(world);
  const Context context(clock);
  const auto session = Must(observer.Connect("cp-1"));
  const std::string seen = doc::ToJson(doc::Encode(Must(Call(*session, model::Inspect{true}, context))));
  CheckNoSecretIn(world, seen);
  EXPECT_THAT(seen, Not(HasSubstr(crypto::Sha256("guessable"))));
  const auto refused = [&](const auto& request) { return MessageOf(Call(*session, request, context)); };
  const model::Endpoint api = model::LocalApiServer(6443);
  for (const std::string& message :
       {refused(model::ReadValues{{"ca/etcd/key"}}), refused(model::SignUser()), refused(model::ReadLogs()),
        refused(model::Identify{true}), refused(model::Reset()),
        refused(model::Http{api, "GET", kUsersSecret}),
        refused(model::Http{api, "GET", "/api/v1/nodes/../secrets"}),
        refused(model::Http{api, "DELETE", "/api/v1/nodes"}),
        refused(model::Http{api, "GET", "/api/v1/nodes?limit=1 HTTP/1.1"}),
        refused(model::Http{{{"192.0.2.1", 443}, api.trust, api.leaf}, "GET", "/api/v1/nodes"}),
        refused(model::Http{model::LocalEtcd(), "POST", "/v3/kv/range"})}) {
    EXPECT_THAT(message, HasSubstr("an observer's"));
  }
}

}  // namespace
}  // namespace slipway::sim
