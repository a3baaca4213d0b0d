// Stories of a cluster that makes backups, into a real folder.
#pragma once

#include "base/files.h"
#include "plan/chores.h"
#include "sim/story.h"

namespace slipway::sim {

inline const crypto::AgeIdentity& BackupKey() {
  static const crypto::AgeIdentity key = testing::Must(crypto::AgeIdentity::Generate());
  return key;
}

class BackupStory : public Story {
 protected:
  // `backup` is more members of that section.
  void Create(const std::string& settings = "", const std::string& backup = "") {
    file = file.With(
        fmt::format("backup: {{recipients: [{}], {}}}", BackupKey().recipient().ToString(), backup));
    world = RunningCluster(file.With(settings));
    world.backup_folder = folder_.path();
  }

  // The oldest first.
  Strings Backups() const {
    Strings names = testing::Must(ListDirectory(folder_.path()));
    std::ranges::sort(names);
    return names;
  }

  apply::BackupFile BackUp() {
    EXPECT_TRUE(Succeeds(alice.Chore(file, plan::MakeBackupPlan)));
    return {folder_ / Backups().back(), {BackupKey()}};
  }

 private:
  testing::TempDir folder_;
};

// Kills `command` after one of every `stride` of its requests that change something, each time in a copy of
// the world, which `check` then gets.
inline void KillAtEachPoint(const World& before, int stride,
                            const std::function<Report(const Operator&)>& command,
                            const std::function<void(World&)>& check) {
  if (EnvironmentVariable("SLIPWAY_LONG_TESTS")) stride = 1;
  World world = before;
  const Report whole = command({world});
  ASSERT_TRUE(Succeeds(whole));
  int points = 0;
  for (size_t n = 0; n < whole.requests.size() && !::testing::Test::HasFailure(); ++n) {
    const Request& request = whole.requests[n];
    if (!request.changed || points++ % stride != 0) continue;
    SCOPED_TRACE(fmt::format("killed after request {}: {} to {} in {}", n, request.method, request.host,
                             request.step));
    world = before;
    command({.world = world, .fault = Fault{Fault::Kind::kKillAfter, n}});
    check(world);
  }
  EXPECT_GT(points, stride);
}

}  // namespace slipway::sim
