#include "backup/job.h"

#include <gmock/gmock.h>

#include "backup/retention.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "support/testing.h"

namespace slipway::backup {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

constexpr std::int64_t kStart = 1'800'000'000;
constexpr std::int64_t kHour = 3600;

// As etcd ends a snapshot.
std::string WithChecksum(const std::string& data) { return data + *DecodeHex(crypto::Sha256(data)); }

class BackupJob : public ::testing::Test {
 protected:
  BackupJob() {
    job.config = {.recipients = {key.recipient().ToString()},
                  .interval_seconds = kHour,
                  .keep = 2,
                  .folder = folder / "store",
                  .etcdctl = "etcdctl"};
    job.manifest = {.cluster_name = "prod", .cluster_id = "k3v9", .made_by = "cp-1"};
    job.signer = Must(crypto::PrivateKey::Generate());
    job.payload.values = {{"secret", "kept"}};
    job.payload.record.stamp = {.cluster_id = "k3v9", .cluster_name = "prod"};
    job.payload.record.values = {{"secret", crypto::Sha256("kept")}};
    job.payload.record.hosts["cp-1"].identity = job.signer.public_key().ToPem();
  }

  JobResult RunAt(std::int64_t now) {
    job.manifest.made_at = now;
    const auto take = [&](const ScratchFolder& scratch) -> Result<std::string> {
      TRY(WriteFileAtomically(scratch.PathOf("etcd.db"), snapshot, 0600));
      return scratch.PathOf("etcd.db");
    };
    JobResult result = RunJob(job, folder / "scratch", take, context);
    job.note = result.note;
    return result;
  }

  std::vector<std::int64_t> StoredTimes() const {
    std::vector<std::int64_t> times;
    for (const Stored& stored : Must(ListBackups(*FolderStore(job.config.folder), "prod", context)))
      times.push_back(stored.made_at);
    return times;
  }

  Result<Opened> OpenLast() const {
    return OpenBackup(job.config.folder + "/" + job.note.name, {key}, {"prod"}, nullptr, context);
  }

  const Context context = Context().WithTimeout(120s);
  const testing::TempDir folder;
  const crypto::AgeIdentity key = Must(crypto::AgeIdentity::Generate());
  std::string snapshot = WithChecksum(crypto::RandomBytes(100'000));
  Job job;
};

TEST_F(BackupJob, StoresTheRecordAndKeysAndLeavesNoPlainSnapshot) {
  ASSERT_EQ(RunAt(kStart).note.problem, "");
  const Opened opened = Must(OpenLast());
  EXPECT_TRUE(opened.payload.record == job.payload.record);
  EXPECT_EQ(opened.payload.values, job.payload.values);
  EXPECT_EQ(opened.manifest.files.at("etcd.db").sha256, crypto::Sha256(snapshot));
  EXPECT_TRUE(std::filesystem::is_empty(folder / "scratch"));
}

TEST_F(BackupJob, WaitsForTheIntervalButNotForAClockThatWasAhead) {
  job.only_if_due = true;
  RunAt(kStart + 100 * kHour);
  RunAt(kStart);
  EXPECT_EQ(RunAt(kStart + kHour - 1).next_due, kStart + kHour);
  EXPECT_THAT(StoredTimes(), ElementsAre(kStart + 100 * kHour, kStart));
  RunAt(kStart + kHour);
  EXPECT_THAT(StoredTimes(), ElementsAre(kStart + 100 * kHour, kStart + kHour, kStart));
}

TEST_F(BackupJob, IsDueAtOnceInANewEpoch) {
  job.only_if_due = true;
  RunAt(kStart);
  ++job.manifest.epoch;
  RunAt(kStart + 1);
  EXPECT_THAT(StoredTimes(), ElementsAre(kStart + 1, kStart));
}

TEST_F(BackupJob, ASnapshotThatIsCutShortCostsNoOlderBackup) {
  job.config.keep = 1;
  RunAt(kStart);
  snapshot.pop_back();
  const model::BackupNote note = RunAt(kStart + kHour).note;
  EXPECT_THAT(note.problem, HasSubstr("checksum"));
  EXPECT_EQ(note.made_at, kStart);
  EXPECT_THAT(StoredTimes(), ElementsAre(kStart));
}

TEST_F(BackupJob, ABucketThatFailsDoesNotKeepItFromTheFolder) {
  job.config.bucket = {.endpoint = "not a URL", .bucket = "backups"};
  const model::BackupNote note = RunAt(kStart).note;
  EXPECT_THAT(note.problem, HasSubstr("the bucket backups"));
  EXPECT_EQ(note.off_hosts_at, 0);
  EXPECT_THAT(StoredTimes(), ElementsAre(kStart));
}

TEST_F(BackupJob, MakesNoneThatLacksAKey) {
  job.payload.values["secret"] = "another";
  EXPECT_THAT(RunAt(kStart).note.problem, HasSubstr("it lacks secret"));
  EXPECT_THAT(StoredTimes(), ElementsAre());
}

TEST_F(BackupJob, OneThatAStrangerHasSignedIsRefused) {
  job.signer = Must(crypto::PrivateKey::Generate());
  RunAt(kStart);
  EXPECT_THAT(MessageOf(OpenLast()), HasSubstr("it is not signed by a host of the record"));
}

}  // namespace
}  // namespace slipway::backup
