#include "controllers/ledger.h"

#include "base/text.h"
#include "doc/json.h"

namespace slipway::controllers {
namespace {

constexpr int kFormat = 1;
constexpr const char* kUids = "uids";
// Above any ID or level, and far enough below the end of the integers for all arithmetic here.
constexpr std::int64_t kCeiling = std::int64_t{1} << 60;

std::string SeriesOf(const model::McsRange& levels) {
  return fmt::format("s{}:/{}", levels.sensitivity, levels.per_level);
}

bool IsRun(std::int64_t first, std::int64_t last) { return first >= 0 && first <= last && last < kCeiling; }

}  // namespace

void Runs::Add(std::int64_t first, std::int64_t last) {
  for (auto after = runs_.upper_bound(last + 1); after != runs_.begin();) {
    const auto run = std::prev(after);
    if (run->second + 1 < first) break;
    first = std::min(first, run->first);
    last = std::max(last, run->second);
    runs_.erase(run);
  }
  runs_[first] = last;
}

std::optional<std::int64_t> Runs::Take(std::int64_t first, std::int64_t last, std::int64_t block) {
  std::int64_t start = first;
  for (const auto& [from, to] : runs_) {
    if (from >= start + block) break;
    if (to >= start) start = first + ((to - first) / block + 1) * block;
  }
  if (start + block - 1 > last) return std::nullopt;
  Add(start, start + block - 1);
  return start;
}

Result<Ledger> Ledger::Parse(std::string_view text) {
  Ledger ledger;
  if (text.empty()) return ledger;
  TRY_ASSIGN(const doc::Value stored, doc::ParseJson(text));
  if (stored["format"].integer() != kFormat)
    return Refused("it has the unknown format {}", stored["format"].integer());
  for (const auto& [series, runs] : stored["used"].map()) {
    for (const doc::Value& run : runs.list()) {
      if (run.list().size() != 2 || !IsRun(run.list()[0].integer(), run.list()[1].integer()))
        return Refused("its {} are damaged", series);
      ledger.used_[series].Add(run.list()[0].integer(), run.list()[1].integer());
    }
  }
  return ledger;
}

std::string Ledger::ToString() const {
  doc::Value used = doc::Object();
  for (const auto& [series, runs] : used_) {
    for (const auto& [first, last] : runs.runs()) used.Member(series).Append(doc::Array({first, last}));
  }
  return doc::ToJson(doc::Object({{"format", kFormat}, {"used", used}}));
}

void Ledger::Note(const Allotment& held, const model::ProjectsConfig& config) {
  const std::vector<std::string> parts = Split(held.uids, '/');
  const std::int64_t first = ParseInteger(parts.front()).value_or(-1);
  const std::int64_t count = ParseInteger(parts.back()).value_or(0);
  if (IsRun(0, first) && IsRun(1, count) && IsRun(0, first + count))
    used_[kUids].Add(first, first + count - 1);
  if (const auto number = config.levels.NumberOf(held.level))
    used_[SeriesOf(config.levels)].Add(*number, *number);
}

Result<Allotment> Ledger::Take(const model::ProjectsConfig& config) {
  // Neither is spent unless both can be had.
  Runs uids = used_[kUids];
  const auto first = uids.Take(config.uids.first, config.uids.last, config.uids.block);
  if (!first) return Refused("projects.uidRange, {}, is used up", config.uids.ToString());
  const auto level =
      used_[SeriesOf(config.levels)].Take(0, config.levels.size() - 1, config.levels_per_project);
  if (!level) return Refused("projects.mcsRange, {}, is used up", config.levels.ToString());
  used_[kUids] = std::move(uids);
  return Allotment{fmt::format("{}/{}", *first, config.uids.block), config.levels.Level(*level)};
}

}  // namespace slipway::controllers
