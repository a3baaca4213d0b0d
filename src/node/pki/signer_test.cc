#include "node/pki/signer.h"

#include <gtest/gtest.h>

#include <limits>

#include "node/host_store.h"
#include "node/linux/linux.h"
#include "support/testing.h"

namespace slipway::node {
namespace {

using model::Ca;
using testing::Must;
using Limits = std::numeric_limits<std::int64_t>;

class Signer : public ::testing::Test {
 protected:
  Signer() {
    EXPECT_OK(HostStore(*files_).SaveRecord({}, {}));
    EXPECT_OK(HostStore(*files_).SaveValues({{CaCertificateValue(Ca::kKubernetes), ca_.certificate.ToPem()},
                                             {CaKeyValue(Ca::kKubernetes), ca_.key.ToPem()}}));
  }

  const std::int64_t ca_end_ = Clock::Real().UnixSeconds() + 3000 * model::kDaySeconds;
  const crypto::Authority ca_ = Must(crypto::MakeAuthority("ca", {0, ca_end_}));
  const testing::TempDir root_;
  const std::unique_ptr<Files> files_ = LinuxFiles(root_.path());
  const std::unique_ptr<Services> services_ = SystemdServices(root_.path());
  const std::unique_ptr<Machine> machine_ = LinuxMachine(root_.path());
  const System system_{*files_, *services_, *machine_};
};

TEST_F(Signer, TheLongestLifetimeEndsWithTheCa) {
  const model::SignUser request{.user = "me",
                                .key = Must(model::RequestFor(Must(crypto::PrivateKey::Generate()))),
                                .lifetime_seconds = Limits::max()};
  const std::string pem = Must(SignForUser(system_, request, Context())).certificate;
  EXPECT_EQ(Must(crypto::Certificate::FromPem(pem)).validity().not_after, ca_end_);
}

TEST_F(Signer, TheEarliestDateIsNearAndTheLatestIsNot) {
  EXPECT_EQ(Must(Prolong(system_, {}, {{"kubernetes", Limits::min()}}, Context())).size(), 1);
  EXPECT_EQ(Must(Prolong(system_, {}, {{"kubernetes", Limits::max()}}, Context())).size(), 0);
}

}  // namespace
}  // namespace slipway::node
