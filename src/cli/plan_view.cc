#include "cli/plan_view.h"

#include "cli/plan_outline.h"
#include "doc/codec.h"

namespace slipway::cli {
namespace {

using model::Impact;

constexpr std::string_view kIndent = "             ";

Colour ColourOf(Impact impact) {
  if (impact == Impact::kNone) return Colour::kDim;
  return impact <= Impact::kLive     ? Colour::kGreen
         : impact <= Impact::kReboot ? Colour::kYellow
                                     : Colour::kRed;
}

void Describe(const Entry& entry, std::vector<Passage>& passages) {
  passages.push_back({fmt::format("  {:<9}  ", doc::NameOf(entry.impact)), ColourOf(entry.impact)});
  const std::string what = entry.What();
  passages.push_back(
      {what + (what.empty() || entry.reason.empty() ? "" : ": ") + Hang(entry.reason, kIndent) + "\n"});
  for (const std::string& line : entry.lines)
    passages.push_back({fmt::format("{}  {}\n", kIndent, line), Colour::kDim});
}

}  // namespace

std::vector<Passage> DescribePlan(const model::Plan& plan) {
  const Outline outline = OutlinePlan(plan);
  std::vector<Passage> passages;
  for (const Section& section : outline.sections) {
    passages.push_back({section.heading + ":\n"});
    for (const Entry& entry : section.entries) Describe(entry, passages);
    passages.push_back({"\n"});
  }
  for (const std::string& warning : outline.warnings)
    passages.push_back({"warning: " + Hang(warning, "  ") + "\n", Colour::kYellow});
  for (const std::string& note : outline.unreachable)
    passages.push_back({"unreachable, and left as it is: " + Hang(note, "  ") + "\n", Colour::kRed});
  if (outline.folded) {
    // A refusal is the same whatever is selected.
    passages.push_back({plan.forbidden() ? "Some of this is folded: `-o json` shows all.\n"
                                         : "Some of this is folded: `plan --only HOST` shows one host's "
                                           "steps in full, and `-o json` all.\n",
                        Colour::kDim});
  }
  for (const std::string& sentence : outline.summary) passages.push_back({sentence + "\n"});
  return passages;
}

}  // namespace slipway::cli
