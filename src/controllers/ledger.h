// Which user IDs and SELinux levels have ever been handed out.
#pragma once

#include <map>
#include <optional>

#include "doc/value.h"
#include "model/projects.h"

namespace slipway::controllers {

// A set of numbers, kept as runs.
class Runs {
 public:
  void Add(std::int64_t first, std::int64_t last);
  // Adds and gives the start of the first block, counting from `first`, that has none of them yet.
  std::optional<std::int64_t> Take(std::int64_t first, std::int64_t last, std::int64_t block);
  const std::map<std::int64_t, std::int64_t>& runs() const { return runs_; }

 private:
  std::map<std::int64_t, std::int64_t> runs_;  // From first to last. No two touch.
};

// As a namespace's annotations spell them.
struct Allotment {
  std::string uids, level;
};

// Nothing is ever given back: volumes outlive their namespace, and still belong to its IDs.
class Ledger {
 public:
  // An empty text is an empty ledger.
  static Result<Ledger> Parse(std::string_view text);
  std::string ToString() const;

  // Counts what a namespace has, for a ledger that was lost.
  void Note(const Allotment& held, const model::ProjectsConfig& config);
  Result<Allotment> Take(const model::ProjectsConfig& config);

 private:
  // "uids", and one for each sensitivity and number of categories, whose levels are numbered apart.
  std::map<std::string, Runs> used_;
};

}  // namespace slipway::controllers
