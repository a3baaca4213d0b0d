#include "spec/suggest.h"

#include <algorithm>
#include <numeric>

#include "base/diagnostic.h"
#include "base/text.h"

namespace slipway::spec {
namespace {

std::string Folded(std::string_view text) {
  std::string folded = Lower(text);
  std::erase_if(folded, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return folded;
}

// Insertions, deletions, replacements and swaps of neighbours.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> old(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

size_t SharedPrefix(std::string_view a, std::string_view b) {
  return static_cast<size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin());
}

// The places with that name. Where some are in the parent's own part of the file, only those.
std::vector<const Place*> PlacesNamed(std::string_view name, const Place& parent) {
  std::vector<const Place*> near;
  std::vector<const Place*> far;
  const std::string part = parent.path.substr(0, parent.path.find('.')) + ".";
  for (const Place* place : AllPlaces()) {
    if (place->name != name || name == kAnyName) continue;
    if (SharedPrefix(place->path, part) == part.size()) {
      near.push_back(place);
    } else if (!place->is_override()) {
      far.push_back(place);
    }
  }
  return near.empty() ? far : near;
}

std::vector<std::string> NamesUnder(const Place& parent) {
  std::vector<std::string> names;
  names.reserve(parent.children.size());
  for (const Place& child : parent.children) names.push_back(child.name);
  return names;
}

std::string BelongsHint(const std::vector<const Place*>& places) {
  std::vector<std::string> homes;
  for (const Place* place : places) {
    const size_t dot = place->path.rfind('.');
    homes.push_back(dot == std::string::npos ? "at the top of the file" : "in " + place->path.substr(0, dot));
  }
  return "it belongs " + Alternatives(homes);
}

}  // namespace

std::optional<std::string> Closest(std::string_view text, const std::vector<std::string>& candidates) {
  const std::string typed = Folded(text);
  std::optional<std::string> closest;
  size_t least = std::string::npos;
  for (const std::string& candidate : candidates) {
    const std::string folded = Folded(candidate);
    const size_t allowed = std::clamp<size_t>(folded.size() / 3, 1, 3);
    if (typed.size() > folded.size() + allowed) continue;
    const size_t distance = EditDistance(typed, folded);
    const bool shortened = typed.size() >= 4 && folded.starts_with(typed);
    if ((distance <= allowed || shortened) && distance < least) {
      least = distance;
      closest = candidate;
    }
  }
  return closest;
}

std::string Alternatives(const std::vector<std::string>& words) {
  if (words.size() < 2) return Join(words, "");
  return Join({words.begin(), words.end() - 1}, ", ") + " or " + words.back();
}

UnknownKey DiagnoseKey(const Place& parent, std::string_view parent_key, std::string_view key) {
  if (Contains(Words(parent.section->not_yet), key)) {
    return {{fmt::format("this release does not support {}", Quoted(JoinKey(parent_key, key))), "remove it"}};
  }
  const std::string message =
      fmt::format("unknown setting {}{}{}", Quoted(key), parent_key.empty() ? "" : " in ", parent_key);
  if (const Place* nested = Contains(key, '.') ? FindPlace(JoinKey(parent.path, key)) : nullptr) {
    return {{message, "put each part of the key on a line of its own, indented under the one before"},
            {nested}};
  }
  if (parent.path == "machines.ssh" && key == "password")
    return {{message, "logins use keys: name one as identityFile, or have it in your ssh agent"}};
  const std::vector<std::string> siblings = NamesUnder(parent);
  const std::optional<std::string> closest = Closest(key, siblings);
  const std::vector<const Place*> elsewhere = PlacesNamed(key, parent);
  // A key that is spelt exactly as one elsewhere was more likely misplaced than misspelt.
  if (!elsewhere.empty()) return {{message, BelongsHint(elsewhere)}, elsewhere};
  if (closest) return {{message, fmt::format("did you mean '{}'?", *closest)}, {parent.Child(*closest)}};
  if (const size_t colon = key.find_first_of(":="); colon != std::string_view::npos) {
    if (const Place* meant = parent.Child(Trim(key.substr(0, colon)))) {
      return {{message, fmt::format("put a colon and a space after '{}'", meant->name)}, {meant}};
    }
  }
  return {{message, "the settings here are " + Join(siblings, ", ")}};
}

}  // namespace slipway::spec
