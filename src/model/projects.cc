#include "model/projects.h"

#include <limits>
#include <set>

#include "base/text.h"

namespace slipway::model {
namespace {

constexpr int kMostCategories = 1024;
constexpr int kMostPerLevel = 5;
constexpr int kHighestSensitivity = 15;
// Below this are the host's own accounts, and `nobody`.
constexpr std::int64_t kLowestUid = 65536;

// In how many ways `k` of `n` things can be chosen.
std::int64_t Choices(std::int64_t n, std::int64_t k) {
  std::int64_t ways = 1;
  for (std::int64_t i = 0; i < k; ++i) ways = ways * (n - i) / (i + 1);
  return ways;
}

std::optional<int> NumberAfter(std::string_view prefix, std::string_view text, int most) {
  const auto number = text.starts_with(prefix) ? ParseInteger(text.substr(prefix.size())) : std::nullopt;
  if (!number || *number < 0 || *number > most) return std::nullopt;
  return static_cast<int>(*number);
}

}  // namespace

Result<UidRange> UidRange::Parse(std::string_view text) {
  const std::vector<std::string> halves = Split(text, '/');
  const std::vector<std::string> ends = Split(halves.at(0), '-');
  const Error malformed = Refused("write FIRST-LAST/BLOCK, as in 1000000000-1999999999/10000");
  if (halves.size() != 2 || ends.size() != 2) return malformed;
  const auto first = ParseInteger(ends[0]);
  const auto last = ParseInteger(ends[1]);
  const auto block = ParseInteger(halves[1]);
  if (!first || !last || !block) return malformed;
  constexpr std::int64_t kHighestUid = std::numeric_limits<std::int32_t>::max();
  if (*first < kLowestUid || *last > kHighestUid)
    return Refused("keep it between {} and {}", kLowestUid, kHighestUid);
  if (*block < 1 || *block > *last - *first + 1) return Refused("it must hold at least one block");
  return UidRange{*first, *last, *block};
}

std::string UidRange::ToString() const { return fmt::format("{}-{}/{}", first, last, block); }

Result<McsRange> McsRange::Parse(std::string_view text) {
  const std::vector<std::string> halves = Split(text, ':');
  const std::vector<std::string> counts = Split(halves.back(), ',');
  const auto sensitivity = NumberAfter("s", halves.at(0), kHighestSensitivity);
  const auto per_level = NumberAfter("/", counts.at(0), kMostPerLevel);
  const auto categories = counts.size() == 2 ? NumberAfter("", counts[1], kMostCategories) : kMostCategories;
  if (halves.size() != 2 || counts.size() > 2 || !sensitivity || !per_level || !categories ||
      *per_level < 1 || *categories < *per_level) {
    return Refused("write s0:/2 for levels of 2 categories, up to {}, or s0:/2,512 to use only 512 of the {}",
                   kMostPerLevel, kMostCategories);
  }
  return McsRange{*sensitivity, *per_level, *categories};
}

std::string McsRange::ToString() const {
  return fmt::format("s{}:/{},{}", sensitivity, per_level, categories);
}

std::int64_t McsRange::size() const { return Choices(categories, per_level); }

// The combinatorial number system: each category in turn is the highest that the rest of the number allows.
std::string McsRange::Level(std::int64_t number) const {
  std::vector<std::string> names;
  for (int left = per_level; left > 0; --left) {
    int category = left - 1;
    while (Choices(category + 1, left) <= number) ++category;
    number -= Choices(category, left);
    names.push_back(fmt::format("c{}", category));
  }
  return fmt::format("s{}:{}", sensitivity, Join(names, ","));
}

std::optional<std::int64_t> McsRange::NumberOf(std::string_view level) const {
  const std::string prefix = fmt::format("s{}:", sensitivity);
  if (!level.starts_with(prefix)) return std::nullopt;
  std::set<int> found;
  for (const std::string& name : Split(level.substr(prefix.size()), ',')) {
    const auto category = NumberAfter("c", name, kMostCategories - 1);
    if (!category) return std::nullopt;
    found.insert(*category);
  }
  if (found.size() != static_cast<size_t>(per_level)) return std::nullopt;
  std::int64_t number = 0;
  int place = 0;
  for (const int category : found) number += Choices(category, ++place);
  return number;
}

}  // namespace slipway::model
