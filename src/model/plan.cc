#include "model/plan.h"

#include <algorithm>
#include <cmath>

#include "doc/codec.h"

namespace slipway::model {

std::string Step::Title() const {
  std::string title(doc::NameOf(action));
  if (!target) return title;
  if (version) return fmt::format("{} {} {}", title, *target, *version);
  // Of an object's path, the kind and the name say enough.
  const size_t last = target->rfind('/');
  return title + " " +
         (last == std::string::npos ? *target : target->substr(target->rfind('/', last - 1) + 1));
}

Impact Plan::impact() const {
  Impact highest = Impact::kNone;
  for (const Step& step : steps) highest = std::max(highest, step.impact);
  return highest;
}

std::string Plan::Add(Step step) {
  step.id = fmt::format("{}/{}", step.host.value_or("cluster"), step.Title());
  std::ranges::replace(step.id, ' ', '/');
  step.stage = stage;
  if (stage) step.id.insert(0, fmt::format("{}/", doc::NameOf(*stage)));
  step.id.insert(0, id_prefix);
  if (step.wave && step.action == Action::kAwaitNode) step.id += "/upgraded";
  // Only refusals can repeat.
  if (step.action == Action::kRefuse) step.id += fmt::format("/{}", steps.size() + 1);
  std::ranges::sort(step.after);
  step.after.erase(std::unique(step.after.begin(), step.after.end()), step.after.end());
  steps.push_back(std::move(step));
  return steps.back().id;
}

doc::Value Plan::ToValue() const {
  doc::Value value = doc::Object({{"format", kFormat},
                                  {"impact", doc::NameOf(impact())},
                                  {"steps", doc::Encode(steps)},
                                  {"deferred", doc::Encode(deferred)},
                                  {"warnings", warnings},
                                  {"unreachable", doc::Encode(unreachable)},
                                  {"partial", partial},
                                  {"basis", doc::Encode(basis)}});
  if (!held_back.empty()) value.Set("heldBack", held_back);
  if (cost) {
    const auto rounded = [](double amount) { return std::round(amount * 100) / 100; };
    value.Set("monthlyCost", doc::Object({{"currency", cost->currency},
                                          {"before", rounded(cost->before)},
                                          {"after", rounded(cost->after)}}));
  }
  return value;
}

}  // namespace slipway::model
