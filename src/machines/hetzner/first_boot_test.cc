#include "machines/hetzner/first_boot.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "machines/hetzner/labels.h"
#include "support/testing.h"

namespace slipway::machines::hetzner {
namespace {

using testing::MessageOf;
using testing::Must;

std::string SshKeygen(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "ssh-keygen");
  return std::string(Trim(Must(RunChecked(arguments, Context().WithTimeout(1min)))));
}

TEST(FirstBoot, OpenSshReadsTheKeyInBothKindsOfUserData) {
  const FirstKey key = Must(MakeFirstKey());
  const std::string cloud_init =
      Must(doc::ParseYaml(Must(UserData({.key = key}))))["ssh_keys"]["ecdsa_private"].text();
  const std::string source =
      Must(doc::ParseJson(Must(UserData({.flatcar = true, .key = key}))))["storage"]["files"]
          .list()
          .at(0)["contents"]["source"]
          .text();
  const testing::TempDir folder;
  for (const std::string& secret : {cloud_init, DecodeBase64(source.substr(source.find(',') + 1)).value()}) {
    ASSERT_OK(WriteFileAtomically(folder / "key", secret, 0600));
    EXPECT_EQ(SshKeygen({"-y", "-f", folder / "key"}), key.known);
  }
}

TEST(FirstBoot, UserDataPastTheLimitIsRefused) {
  const FirstBoot boot{.flatcar = true, .logins = std::vector<std::string>(50, std::string(700, 'k'))};
  EXPECT_THAT(MessageOf(UserData(boot)), ::testing::HasSubstr("Hetzner takes 32768"));
}

TEST(FirstBoot, TheLastingKeyTakesTheFirstOnesPlaceInTheLabels) {
  const testing::TempDir folder;
  SshKeygen({"-q", "-t", "ed25519", "-N", "", "-f", folder / "key"});
  const std::string lasting =
      Must(ReadLastingKey("a banner\r\n" + SshKeygen({"-y", "-f", folder / "key"}) + "\r\n"));
  doc::Value labels = doc::Object({{"team", "blue"}});
  EXPECT_EQ(HostKeyOf(labels), "");
  for (const std::string& key : {Must(MakeFirstKey()).known, lasting}) {
    SetHostKey(labels, key);
    EXPECT_EQ(HostKeyOf(labels), key);
    for (const auto& label : labels.map()) EXPECT_LE(label.second.text().size(), 63);
  }
  EXPECT_EQ(labels.map().size(), 3);
  for (const std::string& bad :
       {std::string(), lasting.substr(0, lasting.size() - 4), Must(MakeFirstKey()).known})
    EXPECT_FALSE(ReadLastingKey(bad).ok());
}

}  // namespace
}  // namespace slipway::machines::hetzner
