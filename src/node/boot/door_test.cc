// Doors over real sockets, between folders that stand in for hosts.
#include "node/boot/door.h"

#include <gmock/gmock.h>

#include <future>

#include "doc/codec.h"
#include "net/socket.h"
#include "node/boot/store.h"
#include "node/host_store.h"
#include "node/linux/linux.h"
#include "node/pki/identity.h"
#include "support/http_server.h"

namespace slipway::node {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;
using ::testing::Not;

std::string FileWith(const std::string& workers) {
  return R"(
apiVersion: slipway/v1
name: edge
machines: {provider: boot}
pools:
  control: {roles: [control-plane, etcd], hosts: [{name: cp-1, address: 192.0.2.11}]}
  named: {roles: worker, hosts: [{name: one, address: 192.0.2.12}, {name: two, address: 192.0.2.13}]}
  workers: {roles: worker, )" +
         workers + "}\n";
}

IpAddress Address(const char* text) { return Must(IpAddress::Parse(text)); }

struct Disk {
  std::string Identity() const {
    Must(BootIdentity(*files, testing::Patiently()));
    return ReadIdentity(*files);
  }

  testing::TempDir folder;
  std::unique_ptr<Files> files = LinuxFiles(folder.path());
};

class Door : public ::testing::Test {
 protected:
  void SetUp() override { MakeFirstSigner(signer_, bootstrap_key_); }

  void MakeFirstSigner(const Disk& disk, const crypto::PrivateKey& bootstrap_key) const {
    ASSERT_OK(
        HostStore(*disk.files)
            .Save(model::kFirstSignerFile, model::FirstSigner{.file = record_.file,
                                                              .token_key = token_key_.public_key().ToPem(),
                                                              .bootstrap_key = bootstrap_key.ToPem()}));
  }
  void Record(const std::string& name, const std::string& pool, const char* address, const Disk& disk) {
    record_.hosts[name] = {.host = {.name = name, .pool = pool, .addresses = {Address(address)}},
                           .identity = disk.Identity()};
    SaveRecord();
  }
  void SaveRecord() { ASSERT_OK(HostStore(*signer_.files).Save(HostStore::kRecord, record_)); }

  Introduction Named(const std::string& name) const {
    return {name, "", Must(model::MakeToken(token_key_, model::HostClaim(name)))};
  }
  Introduction OfPool(const std::string& name, int generation = 1) const {
    return {name, "workers", Must(model::MakeToken(token_key_, model::PoolClaim("workers", generation)))};
  }

  std::future<void> Answer(const Disk& disk, const Introduction& self) const {
    return std::async(std::launch::async, [this, &disk, self] {
      std::ignore =
          AnswerDoor(*disk.files, config_, self, Must(net::Accept(listener_.get(), context_)), context_);
    });
  }
  std::string Enter(const Disk& from, const Disk& machine, const Introduction& said,
                    const Expectation& expected) const {
    [[maybe_unused]] const auto answered = Answer(machine, said);
    return MessageOf(EnterDoor(*from.files, door_, expected, context_));
  }
  std::string Ask(const Disk& machine, const Introduction& said, const Disk& to) const {
    [[maybe_unused]] const auto answered = Answer(to, {});
    return MessageOf(Announce(*machine.files, config_, said, door_, context_));
  }
  std::string Ask(const Disk& machine, const Introduction& said) const { return Ask(machine, said, signer_); }

  static constexpr const char* kAccepted = "(succeeded)";
  const crypto::PrivateKey token_key_ = Must(crypto::PrivateKey::Generate());
  const crypto::PrivateKey bootstrap_key_ = Must(crypto::PrivateKey::Generate());
  model::BootConfig config_{.bootstrap_key = bootstrap_key_.public_key().ToPem(),
                            .signers = {Address("127.0.0.1")}};
  model::Record record_{.stamp = {.phase = model::Phase::kFounded}, .file = FileWith("maxCount: 2")};
  Disk signer_, machine_, other_;
  const Fd listener_ = Must(net::Listen({"127.0.0.1", 0}));
  const HostPort door_{"127.0.0.1", Must(net::LocalPort(listener_.get()))};
  const Context context_ = testing::Patiently();
};

TEST_F(Door, TheBootstrapKeyIsRetiredOnceItHasVouched) {
  const model::SignersKey key = Must(LoadSignersKey(*signer_.files, context_));
  EXPECT_THAT(Must(signer_.files->Read(std::string(model::kFirstSignerFile))),
              Not(HasSubstr(Lines(bootstrap_key_.ToPem()).at(2))));
  EXPECT_EQ(Must(LoadSignersKey(*signer_.files, context_)).key, key.key);
}

TEST_F(Door, ANamedTokenWorksOnceAndAgainForTheSameKey) {
  EXPECT_THAT(Enter(signer_, machine_, Named("two"), {"one"}), HasSubstr("does not have the token of one"));
  EXPECT_THAT(Enter(signer_, machine_, OfPool("one"), {"one"}), HasSubstr("does not have the token of one"));
  EXPECT_EQ(Enter(signer_, machine_, Named("one"), {"one"}), kAccepted);
  Record("one", "named", "192.0.2.12", machine_);
  EXPECT_EQ(Enter(signer_, machine_, Named("one"), {"one"}), kAccepted);
  EXPECT_EQ(Ask(machine_, Named("one")), kAccepted);
  EXPECT_THAT(Enter(signer_, other_, Named("one"), {"one"}), HasSubstr("used by a machine with another key"));
  EXPECT_THAT(Ask(other_, Named("one")), HasSubstr("used by a machine with another key"));
  EXPECT_EQ(Enter(signer_, other_, Named("one"), {"one", /*anew=*/true}), kAccepted);
  EXPECT_THAT(Enter(signer_, other_, Named("two"), {"one", /*anew=*/true}),
              HasSubstr("does not have the token"));
}

TEST_F(Door, OpensOnlyToASignerOfItsOwnCluster) {
  MakeFirstSigner(other_, Must(crypto::PrivateKey::Generate()));
  EXPECT_THAT(Enter(other_, machine_, Named("one"), {"one"}), HasSubstr("is for another cluster"));
  EXPECT_THAT(Ask(machine_, OfPool("a"), other_), HasSubstr("is for another cluster"));
  config_.signers = {Address("192.0.2.11")};
  EXPECT_THAT(Enter(signer_, machine_, Named("one"), {"one"}), HasSubstr("lists no signer at 127.0.0.1"));
}

TEST_F(Door, AnEnrolledHostNoLongerTrustsTheBootstrapKey) {
  MakeFirstSigner(other_, bootstrap_key_);
  ASSERT_OK(HostStore(*machine_.files)
                .Save(HostStore::kEnrolment,
                      model::Enrolment{
                          .address = Address("192.0.2.12"),
                          .peers = {{.address = door_, .identity = signer_.Identity(), .signs = true}}}));
  EXPECT_THAT(Enter(other_, machine_, Named("one"), {"one"}), HasSubstr("none of its signers"));
  EXPECT_EQ(Enter(signer_, machine_, Named("one"), {"one"}), kAccepted);
}

TEST_F(Door, APoolsTokenGivesAFreeNameAndOnlyToTheMachineThatAsked) {
  EXPECT_THAT(Ask(machine_, OfPool("a")), HasSubstr("not founded yet"));
  const Disk taken;
  Record("taken", "workers", "192.0.2.21", taken);
  EXPECT_THAT(Ask(machine_, OfPool("cp-1")), HasSubstr("that of a host in the file"));
  EXPECT_THAT(Ask(machine_, OfPool("taken")), HasSubstr("the name is in use"));
  EXPECT_THAT(Ask(machine_, OfPool("../a")), HasSubstr("cannot be the name of a host"));
  EXPECT_THAT(Ask(taken, OfPool("a")), HasSubstr("that of another host"));
  EXPECT_THAT(Ask(machine_, {"a", "control", OfPool("a").token}), HasSubstr("no pool control"));
  EXPECT_EQ(Ask(machine_, OfPool("a")), kAccepted);
  EXPECT_THAT(Ask(other_, OfPool("a")), HasSubstr("another machine is joining"));
  EXPECT_THAT(Enter(signer_, other_, OfPool("a"), {}), HasSubstr("not the machine that asked"));
  EXPECT_EQ(Enter(signer_, machine_, OfPool("a"), {}), kAccepted);
}

TEST_F(Door, APoolHasItsLimits) {
  const Disk taken;
  Record("taken", "workers", "192.0.2.21", taken);
  const auto with = [&](const std::string& pool, int generation = 1) {
    record_.file = FileWith(pool);
    SaveRecord();
    return Ask(machine_, OfPool("a", generation));
  };
  EXPECT_THAT(with("maxCount: 1"), HasSubstr("has its maxCount of 1"));
  EXPECT_THAT(with("maxCount: 2, allowedRanges: 192.0.2.0/24"),
              HasSubstr("outside pools.workers.allowedRanges"));
  EXPECT_THAT(with("maxCount: 2, tokenGeneration: 2"), HasSubstr("not the current one"));
  EXPECT_EQ(with("maxCount: 2, tokenGeneration: 2", 2), kAccepted);
  EXPECT_EQ(Ask(taken, OfPool("taken")), kAccepted) << "a reprovisioned host needs no current token";
  record_.revoked_identities = {machine_.Identity()};
  EXPECT_THAT(with("maxCount: 2"), HasSubstr("a host which was removed"));
}

}  // namespace
}  // namespace slipway::node
