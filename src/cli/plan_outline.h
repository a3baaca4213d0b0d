// What is said about a plan, whatever the format. All of its text has been through OneLine, except that a
// reason or a note may have several lines.
#pragma once

#include <string>
#include <vector>

#include "model/plan.h"

namespace slipway::cli {

// Steps that are the same on several hosts.
struct Entry {
  model::Impact impact = model::Impact::kNone;
  std::string title;  // Empty for a refusal.
  std::string hosts;
  std::string reason;
  std::vector<std::string> lines;  // The diff, or the drift.

  // "restart kubelet on a, b"
  std::string What() const { return title + (title.empty() || hosts.empty() ? "" : " on ") + hosts; }
};

struct Section {
  std::string heading;
  std::vector<Entry> entries;
};

struct Outline {
  std::vector<Section> sections;  // None is empty.
  std::vector<std::string> warnings;
  std::vector<std::string> unreachable;
  std::vector<std::string> summary;  // Sentences, which may name components.
  bool folded = false;               // Something was left out.
};

// What concerns many hosts is folded, as far as it takes to fit a screen or two.
Outline OutlinePlan(const model::Plan& plan);

}  // namespace slipway::cli
