#include "node/upkeep/upkeep.h"

#include "doc/codec.h"
#include "doc/yaml.h"
#include "node/complaint.h"

namespace slipway::node {
namespace {

constexpr Duration kTick = 10s;
constexpr int kTicksPerDefrag = 6;
constexpr Duration kLongestAttempt = 30min;
constexpr std::int64_t kBackupRetrySeconds = 300;

}  // namespace

Result<model::UpkeepConfig> LoadUpkeep(Files& files) {
  const std::string path(model::kUpkeepFile);
  const Result<std::string> text = files.Read(path);
  if (text.Is(ErrorKind::kNotFound)) return model::UpkeepConfig();
  TRY(text);
  TRY_ASSIGN(const doc::Value tree, doc::ParseYaml(*text).Within(path));
  TRY_ASSIGN(model::UpkeepConfig config, doc::Decode<model::UpkeepConfig>(tree).Within(path));
  if (config.format != model::UpkeepConfig().format)
    return Refused("{} has the unknown format {}", path, config.format);
  return config;
}

void KeepBackingUp(const System& system, const Context& context) {
  Complaint complaint(system.machine);
  std::string config;
  for (std::int64_t due = 0, since = 0; context.Sleep(kTick).ok();) {
    const std::string version = system.files.Stat(std::string(model::kUpkeepFile)).ValueOr({}).version;
    if (std::exchange(config, version) != version) due = since = context.clock().UnixSeconds();
    if (context.clock().UnixSeconds() < due) continue;
    const Result<std::int64_t> next = BackUpIfDue(system, since, context);
    complaint.Report(next.ok() ? Status() : next.error().Within("cannot back up"));
    due = next.ok() ? *next : context.clock().UnixSeconds() + kBackupRetrySeconds;
  }
}

void KeepMaintaining(const System& system, size_t width, const Context& context) {
  Complaint of_reboots(system.machine);
  Complaint of_defrag(system.machine);
  for (std::int64_t tick = 1; context.Sleep(kTick).ok(); ++tick) {
    const Context bounded = context.WithTimeout(kLongestAttempt);
    of_reboots.Report(RebootIfRequired(system, width, bounded).Within("the reboot waits"));
    if (tick % kTicksPerDefrag == 0)
      of_defrag.Report(DefragmentIfWorthwhile(system, width, bounded).Within("defragmenting waits"));
  }
}

}  // namespace slipway::node
