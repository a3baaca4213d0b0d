#include "plan/difference.h"

#include <set>

#include "base/text.h"
#include "doc/json.h"
#include "model/traits.h"
#include "plan/access.h"

namespace slipway::plan {
namespace {

// Without the mark that continues a unit's line, which moves when a flag is added after the last.
std::vector<std::string> ComparableLines(const model::File& file) {
  std::vector<std::string> lines = Lines(file.Display());
  for (std::string& line : lines) {
    if (line.ends_with(" \\")) line.resize(line.size() - 2);
  }
  return lines;
}

void ListMissing(const std::vector<std::string>& lines, const std::vector<std::string>& from, char sign,
                 Difference& difference) {
  std::multiset<std::string_view> left(from.begin(), from.end());
  for (const std::string& line : lines) {
    if (!left.extract(line)) difference.details.push_back(fmt::format("  {} {}", sign, Trim(line)));
  }
}

void Explain(const model::File& before, const model::File& after, Difference& difference) {
  const size_t shown = difference.details.size();
  const std::vector<std::string> old_lines = ComparableLines(before);
  const std::vector<std::string> new_lines = ComparableLines(after);
  ListMissing(old_lines, new_lines, '-', difference);
  ListMissing(new_lines, old_lines, '+', difference);
  if (difference.details.size() == shown && old_lines != new_lines) {
    difference.details.emplace_back("  + the same lines, in another order");
  }
  if (before.mode != after.mode) {
    difference.details.push_back(fmt::format("  - mode {:04o}", before.mode));
    difference.details.push_back(fmt::format("  + mode {:04o}", after.mode));
  }
  difference.restarts |= after.restarts && before.content != after.content;
}

void Explain(const model::Binary& before, const model::Binary& after, Difference& difference) {
  const auto describe = [](const model::Artifact& a) {
    return fmt::format("{} {} {:.12}", a.component, a.version, a.sha256);
  };
  difference.details.push_back("  - " + describe(before.artifact));
  difference.details.push_back("  + " + describe(after.artifact));
  difference.restarts |= after.restarts && before.artifact != after.artifact;
}

template <class Item>
void CompareByPath(const std::vector<Item>& before, const std::vector<Item>& after, Difference& difference) {
  if (before == after) return;
  for (const Item& item : after) {
    const auto old = std::ranges::find(before, item.path, &Item::path);
    if (old == before.end()) {
      difference.details.push_back("add " + item.path);
      if constexpr (std::is_same_v<Item, model::File>)
        ListMissing(ComparableLines(item), {}, '+', difference);
      difference.restarts |= item.restarts;
    } else if (*old != item) {
      difference.details.push_back("change " + item.path);
      Explain(*old, item, difference);
    }
  }
  for (const Item& item : before) {
    if (std::ranges::count(after, item.path, &Item::path) > 0) continue;
    difference.details.push_back("remove " + item.path);
    difference.restarts |= item.restarts;
  }
}

// A file can be the same and yet get other content, from the operator's files or environment.
void CompareGiven(const model::Component& before, const model::Component& after, Difference& difference) {
  for (const model::File& file : after.files) {
    std::set<std::string> changed;
    for (const model::Piece& piece : file.content) {
      const auto old = before.given.find(piece.reference);
      if (old != before.given.end() && old->second != after.given.at(piece.reference))
        changed.insert(piece.reference);
    }
    if (changed.empty()) continue;
    difference.details.push_back("change " + file.path);
    for (const std::string& name : changed) {
      difference.details.push_back(fmt::format("  - <{}> (hidden)", name));
      difference.details.push_back(fmt::format("  + <{}> (hidden)", name));
    }
    difference.restarts |= file.restarts;
  }
}

std::vector<std::string> LoginLines(const model::Component& component) {
  std::vector<std::string> lines;
  if (!component.access) return lines;
  for (const model::Login& login : component.access->logins) {
    lines.push_back(fmt::format("{} {} as {}, {}", login.observer ? "observer" : "admin", login.name,
                                component.access->user, SshFingerprint(login.key)));
  }
  return lines;
}

void Flatten(const doc::Value& value, const std::string& path, std::vector<std::string>& lines) {
  for (const auto& [key, member] : value.map()) Flatten(member, path.empty() ? key : path + "." + key, lines);
  for (size_t i = 0; i < value.list().size(); ++i)
    Flatten(value.list()[i], fmt::format("{}[{}]", path, i), lines);
  if (path.empty() || !value.map().empty() || !value.list().empty()) return;
  if (!Contains(value.text(), '\n')) return lines.push_back(path + ": " + doc::ToJson(value));
  for (const std::string& line : Lines(value.text())) lines.push_back(fmt::format("{}| {}", path, line));
}

}  // namespace

std::vector<std::string> CompareValues(const doc::Value& before, const doc::Value& after) {
  std::vector<std::string> old_lines;
  std::vector<std::string> new_lines;
  Flatten(before, "", old_lines);
  Flatten(after, "", new_lines);
  Difference difference;
  ListMissing(old_lines, new_lines, '-', difference);
  ListMissing(new_lines, old_lines, '+', difference);
  if (difference.empty() && before.map() != after.map()) return {"  + the same lines, laid out otherwise"};
  return difference.details;
}

Difference Compare(const model::Component& before, const model::Component& after) {
  Difference difference;
  CompareByPath(*before.binaries, *after.binaries, difference);
  CompareByPath(before.files, after.files, difference);
  CompareGiven(before, after, difference);
  for (const auto& trait : after.traits) {
    if (!trait.first.starts_with(model::kKeepsTrait) || before.traits.contains(trait.first)) continue;
    const std::string path = trait.first.substr(model::kKeepsTrait.size());
    std::erase(difference.details, "remove " + path);
    difference.details.push_back("leave " + path + " to the component that names it");
  }
  if (before.packages != after.packages) {
    difference.details.emplace_back("change its packages");
    ListMissing(before.packages, after.packages, '-', difference);
    ListMissing(after.packages, before.packages, '+', difference);
  }
  if (before.access != after.access) {
    difference.details.emplace_back("change who may log in");
    ListMissing(LoginLines(before), LoginLines(after), '-', difference);
    ListMissing(LoginLines(after), LoginLines(before), '+', difference);
  }
  const auto note = [&](bool differs, const char* what) {
    if (differs) difference.details.push_back(std::string("change its ") + what);
  };
  note(before.images != after.images, "images");
  note(before.modules != after.modules || before.sysctls != after.sysctls, "kernel settings");
  note(before.leaves != after.leaves, "certificates");
  note(before.service != after.service || before.tls_ports != after.tls_ports, "health check");
  note(TraitOf(before, model::kEpochTrait) != TraitOf(after, model::kEpochTrait), "epoch");
  note(before.traits != after.traits && difference.empty(), "list of what it keeps");
  difference.restarts &= after.service.has_value();
  return difference;
}

std::vector<std::string> ChangedSettings(const std::map<std::string, std::string>& before,
                                         const std::map<std::string, std::string>& after) {
  std::vector<std::pair<std::string, std::string>> differing;
  std::ranges::set_symmetric_difference(before, after, std::back_inserter(differing));
  std::set<std::string> keys;
  for (const auto& entry : differing) keys.insert(entry.first);
  return {keys.begin(), keys.end()};
}

}  // namespace slipway::plan
