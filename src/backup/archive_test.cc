#include "backup/archive.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "support/testing.h"

namespace slipway::backup {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

class Archive : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(WriteFileAtomically(folder / "key", key.ToFile(), 0600));
    ASSERT_OK(Write({Content::OfText("etcd.db", snapshot), Content::OfText("record.json", "{}")}));
  }

  Result<Manifest> Write(const std::vector<Content>& contents) const {
    return WriteBackup(path, manifest, contents, signer, {key.recipient()}, context);
  }

  Result<Manifest> Read(const Expected& expected = {.cluster_name = "prod"}) {
    files.clear();
    const auto keep = [&](const std::string& name) -> Result<Sink> {
      return [&text = files[name]](std::string_view piece) -> Status {
        text += piece;
        return {};
      };
    };
    return ReadBackup(path, {key}, expected, keep, context);
  }

  // Runs in a folder with the backup unpacked by the stock tools, where `pack FILE...` makes it anew.
  std::string Unpacked(const std::string& script) const {
    const std::string prelude = R"sh(
      cd "$0"; rm -rf open; mkdir open; cd open
      [ -e ../original ] || cp ../backup ../original
      age --decrypt -i ../key ../original | tar -x
      pack() { tar -c "$@" | age -r "$(age-keygen -y ../key)" >../backup; }
      first=slipway-backup-format last="manifest.json manifest.sig"
    )sh";
    return Must(RunChecked({"bash", "-eo", "pipefail", "-c", prelude + script, folder.path()}, context));
  }

  std::string RefusalAfter(const std::string& script) {
    Unpacked(script);
    return MessageOf(Read());
  }

  const Context context = Context().WithTimeout(120s);
  const testing::TempDir folder;
  const std::string path = folder / "backup";
  const crypto::AgeIdentity key = Must(crypto::AgeIdentity::Generate());
  const crypto::PrivateKey signer = Must(crypto::PrivateKey::Generate());
  const std::string snapshot = crypto::RandomBytes(300'001);
  Manifest manifest{
      .cluster_name = "prod", .cluster_id = "k3v9", .made_at = 1'800'000'000, .made_by = "cp-1"};
  std::map<std::string, std::string> files;
};

TEST_F(Archive, GivesBackWhatWasPutIn) {
  const Manifest read = Must(Read({"prod", "k3v9", {signer.public_key()}}));
  EXPECT_EQ(read.made_at, manifest.made_at);
  EXPECT_EQ(read.made_by, "cp-1");
  EXPECT_TRUE(files == (std::map<std::string, std::string>{{"etcd.db", snapshot}, {"record.json", "{}"}}));
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms(0600));
}

TEST_F(Archive, StockToolsOpenAndVerifyIt) {
  EXPECT_THAT(Lines(Unpacked(R"(
    jq -r .signer manifest.json >../signer.pub
    openssl dgst -sha256 -verify ../signer.pub -signature manifest.sig manifest.json
    jq -r '.files | to_entries[] | .value.sha256 + "  " + .key' manifest.json | sha256sum -c
    stat -c %a etcd.db)")),
              ElementsAre("Verified OK", "etcd.db: OK", "record.json: OK", "600"));
}

TEST_F(Archive, RefusesWhatSomebodyWithTheKeyHasChanged) {
  ASSERT_EQ(RefusalAfter("pack $first etcd.db record.json $last"), "(succeeded)");
  EXPECT_THAT(RefusalAfter("echo [] >record.json; pack $first etcd.db record.json $last"),
              EndsWith("backup: its record.json has been altered"));
  EXPECT_THAT(RefusalAfter("pack $first etcd.db $last"), EndsWith("it lacks record.json"));
  EXPECT_THAT(RefusalAfter("touch more; pack $first etcd.db more record.json $last"),
              EndsWith("more has been added to it"));
  EXPECT_THAT(RefusalAfter("touch more; pack $first etcd.db record.json $last more"),
              EndsWith("more has been added to it"));
  EXPECT_THAT(RefusalAfter("sed -i s/cp-1/cp-2/ manifest.json; pack $first etcd.db record.json $last"),
              EndsWith("its manifest has been altered since it was signed"));
  EXPECT_THAT(RefusalAfter("pack $first etcd.db record.json manifest.json"), EndsWith("is not signed"));
}

TEST_F(Archive, RefusesOtherArchivesBeforeOpeningAFile) {
  for (const char* script :
       {"pack etcd.db", "pack -P $first ../key $last", "ln -s ../key link; pack $first link $last",
        "pack() { age -r $(age-keygen -y ../key) >../backup; }; pack <etcd.db"}) {
    EXPECT_THAT(RefusalAfter(script), EndsWith("is not a backup that Slipway made")) << script;
    EXPECT_TRUE(files.empty()) << script;
  }
}

TEST_F(Archive, RefusesAForeignBackupAndTheWrongKey) {
  EXPECT_THAT(MessageOf(Read({"test"})), EndsWith("it is of another cluster: prod, with the id k3v9"));
  EXPECT_THAT(MessageOf(Read({"prod", "zzzz"})), HasSubstr("of another cluster"));
  EXPECT_THAT(MessageOf(Read({"prod", "k3v9", {Must(crypto::PrivateKey::Generate()).public_key()}})),
              EndsWith("a key that the cluster does not know"));
  EXPECT_THAT(
      MessageOf(ReadBackup(path, {Must(crypto::AgeIdentity::Generate())}, {"prod"}, nullptr, context)),
      HasSubstr("backup: wrong key: it is not encrypted to age1"));
}

TEST_F(Archive, RefusesATruncatedOneWhereverItEnds) {
  const std::string whole = Must(ReadFile(path));
  for (size_t missing = 1; missing < whole.size(); missing += 1 + missing / 2) {
    ASSERT_OK(WriteFileAtomically(path, whole.substr(0, whole.size() - missing), 0600));
    EXPECT_THAT(MessageOf(Read()), HasSubstr("cut short")) << missing;
  }
}

TEST_F(Archive, RefusesALaterFormatAtOnce) {
  manifest.format = kFormat + 1;
  ASSERT_OK(Write({Content::OfText("etcd.db", snapshot)}));
  EXPECT_THAT(MessageOf(Read()), EndsWith("it has format 2, which takes a newer Slipway"));
  EXPECT_TRUE(files.empty());
}

TEST_F(Archive, ASourceThatFailsLeavesTheOlderFileAndNothingElse) {
  const std::string before = Must(ReadFile(path));
  const auto write = [&](std::int64_t size, const Status& end) {
    const auto source = [&](const Sink& sink) -> Status {
      TRY(sink(snapshot));
      return end;
    };
    return MessageOf(Write({{"etcd.db", size, source}}));
  };
  EXPECT_EQ(write(std::int64_t{20} << 30, Unavailable("the connection broke")),
            "etcd.db: the connection broke");
  EXPECT_EQ(write(400'000, {}), "etcd.db: it ended after 300001 of 400000 bytes");
  EXPECT_EQ(write(10, {}), "etcd.db: it has more than the 10 bytes that were announced");
  EXPECT_TRUE(Must(ReadFile(path)) == before);
  EXPECT_THAT(Must(ListDirectory(folder.path())), ElementsAre("backup", "key"));
}

}  // namespace
}  // namespace slipway::backup
