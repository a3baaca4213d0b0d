#include "import/conversion.h"

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <tuple>

#include "base/text.h"
#include "import/output/repair.h"
#include "import/output/writer.h"
#include "import/secrecy.h"
#include "spec/gaps.h"
#include "spec/settings.h"

namespace slipway::imports {
namespace {

// That a source's value went to a key.
struct Claim {
  std::string key;
  KeyPath path;
  bool is_whole = true;  // All that is under the key came from the source.
  std::string overruled_by;
};

struct Account {
  std::vector<Claim> claims;
  std::vector<std::string> notes;
  std::vector<Loss> losses;
};

// In the order of the report.
using SourceName = std::tuple<std::string, size_t, std::string>;
SourceName NameOf(const Source& source) { return {source.place.file, source.place.line, source.key}; }

void AddOnce(std::vector<std::string>& list, const std::string& item) {
  if (!item.empty() && !Contains(list, item)) list.push_back(item);
}

void Edit(doc::Value& value, std::span<const KeyStep> path, const std::function<void(doc::Value&)>& edit) {
  if (path.empty()) {
    edit(value);
  } else if (const std::optional<size_t> index = path.front().index) {
    doc::Value::List list = value.list();
    list.resize(std::max(list.size(), *index + 1));
    Edit(list[*index], path.subspan(1), edit);
    value = std::move(list);
  } else {
    Edit(value.Member(path.front().name), path.subspan(1), edit);
  }
}

// Whether laying `later` over `earlier` would lose something of it. Filling a gap does not.
bool Overrules(const doc::Value& later, const doc::Value& earlier) {
  if (earlier.is_null() || spec::WantedByGap(earlier.text()) || later == earlier) return false;
  if (later.is_map() && earlier.is_map()) {
    return std::ranges::any_of(
        later.map(), [&](const auto& member) { return Overrules(member.second, earlier[member.first]); });
  }
  if (later.list().size() == 1) return Overrules(later.list().front(), earlier);
  if (earlier.list().size() == 1) return Overrules(later, earlier.list().front());
  return TextOf(later).empty() || TextOf(later) != TextOf(earlier);
}

void CollectLosses(Entry& entry, std::vector<Loss*>& losses) {
  if (entry.loss) {
    losses.push_back(&*entry.loss);
    return;
  }
  for (const auto& child : entry.children) CollectLosses(*child, losses);
}

// Adds what has been lost of the claim, and says whether anything of it is left.
bool Survives(Entry& root, const Claim& claim, std::vector<Loss>& losses) {
  if (!claim.overruled_by.empty()) {
    losses.push_back({.reason = fmt::format("{} gives {} another value", claim.overruled_by, claim.key)});
    return false;
  }
  Entry* entry = root.Find(claim.path);
  std::vector<Loss*> found;
  for (Entry* above = entry; above != nullptr; above = above->parent) {
    if (above->loss) found.push_back(&*above->loss);
  }
  bool survives = found.empty();
  if (survives && entry != nullptr && claim.is_whole) {
    CollectLosses(*entry, found);
    const std::vector<Entry*> left = entry->Written();
    survives = found.empty() || std::ranges::any_of(left, [](const Entry* child) { return !child->loss; });
  }
  for (Loss* loss : found) {
    loss->reported = true;
    losses.push_back(*loss);
  }
  return survives;
}

KeyReport Settle(Entry& root, const SourceName& name, Account& account) {
  const auto& [file, line, key] = name;
  KeyReport report{.source = {WithoutLogins(key), {file, line}}};
  for (const Claim& claim : account.claims) {
    if (Survives(root, claim, account.losses)) AddOnce(report.to, claim.key);
  }
  if (report.to.empty()) report.status = KeyStatus::kObsolete;
  std::vector<std::string> reasons = report.to.empty() ? std::vector<std::string>() : account.notes;
  for (const Loss& loss : account.losses) {
    if (loss.status == KeyStatus::kUnsupported) report.status = loss.status;
    AddOnce(reasons, loss.reason);
  }
  report.reason = WithoutLogins(Join(reasons, "; "));
  return report;
}

std::string Paragraph(std::string_view heading, const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  std::string text = "\n" + Comment(heading) + "\n";
  for (const std::string& line : lines) text += Comment("  " + line) + "\n";
  return text;
}

// A tool's defaults alone can be a hundred keys, with a dozen reasons between them.
std::vector<std::string> ByReason(const std::map<std::string, std::vector<std::string>>& keys) {
  constexpr size_t kWidth = 116;
  std::vector<std::string> lines;
  for (const auto& [reason, alike] : keys) {
    if (alike.size() == 1) {
      lines.push_back(alike[0] + ": " + reason);
      continue;
    }
    lines.insert(lines.end(), {reason + ":", "  " + alike[0]});
    for (const std::string& key : std::span(alike).subspan(1)) {
      lines.back() += ",";
      if (lines.back().size() + key.size() >= kWidth) lines.emplace_back(" ");
      lines.back() += " " + key;
    }
  }
  return lines;
}

void CollectUnreported(const Entry& entry, std::vector<std::string>& lines) {
  if (entry.loss && !entry.loss->reported && entry.left_out)
    lines.push_back(fmt::format("{}: {}", entry.key, entry.loss->reason));
  for (const auto& child : entry.children) CollectUnreported(*child, lines);
}

}  // namespace

doc::Value Gap(std::string_view what) { return fmt::format("{}{}", spec::kGapMark, WithoutLogins(what)); }
doc::Value SecretFrom(std::string_view variable) { return doc::Object({{"env", variable}}); }

struct Conversion::State {
  std::string origin;
  doc::Value file = doc::Object();
  std::map<SourceName, Account> accounts;
  std::map<KeyPath, std::vector<SourceName>> claimants;
  std::map<KeyPath, std::string> comments;

  void Note(const Source& source, Claim claim, const std::string& note) {
    Account& account = accounts[NameOf(source)];
    AddOnce(account.notes, note);
    if (claim.is_whole) claimants[claim.path].push_back(NameOf(source));
    account.claims.push_back(std::move(claim));
  }

  void Overrule(const KeyPath& path, const Source& winner) {
    for (const SourceName& name : std::exchange(claimants[path], {})) {
      if (name == NameOf(winner)) continue;
      for (Claim& claim : accounts[name].claims) {
        if (claim.path == path)
          claim.overruled_by = fmt::format("{} ({})", winner.key, winner.place.ToString());
      }
    }
  }
};

Conversion::Conversion(std::string origin) : state_(std::make_unique<State>()) {
  state_->origin = std::move(origin);
}
Conversion::~Conversion() = default;

void Conversion::Map(const Source& source, std::string_view key, doc::Value value, std::string note) {
  const KeyPath path = SplitKey(key);
  if (!value.is_null() && Overrules(value, ValueAt(state_->file, path))) state_->Overrule(path, source);
  state_->Note(source, {std::string(key), path}, note);
  if (value.is_null()) return;
  Edit(state_->file, path, [&](doc::Value& held) {
    if (held.is_map()) {
      doc::Merge(held, value);
    } else {
      held = std::move(value);
    }
  });
  state_->comments[path] = std::move(note);
}

void Conversion::MapItem(const Source& source, std::string_view key, doc::Value item, std::string note) {
  KeyPath path = SplitKey(key);
  size_t index = 0;
  Edit(state_->file, path, [&](doc::Value& list) {
    if (!list.is_list() && !list.is_null()) list = doc::Array({list});
    // Two sources may name the same thing, which most lists take only once.
    const bool may_repeat = item.is_map() || key.ends_with(".args");
    index = may_repeat ? list.list().size()
                       : static_cast<size_t>(std::ranges::find(list.list(), item) - list.list().begin());
    if (index == list.list().size()) list.Append(std::move(item));
  });
  path.push_back({.index = index});
  state_->Note(source, {std::string(key), path}, note);
  if (!note.empty()) state_->comments[path] = std::move(note);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): as Map takes it
void Conversion::Used(const Source& source, std::string_view key, std::string note) {
  state_->Note(source, {std::string(key), SplitKey(key), false}, note);
}

void Conversion::Obsolete(const Source& source, std::string reason) {
  state_->accounts[NameOf(source)].losses.push_back({KeyStatus::kObsolete, std::move(reason)});
}

void Conversion::Unsupported(const Source& source, std::string reason) {
  state_->accounts[NameOf(source)].losses.push_back({KeyStatus::kUnsupported, std::move(reason)});
}

void Conversion::Fill(std::string_view key, doc::Value value, std::string comment) {
  if (value.is_null() || !Get(key).is_null()) return;
  const KeyPath path = SplitKey(key);
  Edit(state_->file, path, [&](doc::Value& held) { held = std::move(value); });
  state_->comments[path] = std::move(comment);
}

const doc::Value& Conversion::Get(std::string_view key) const { return ValueAt(state_->file, SplitKey(key)); }

void Conversion::PassOver(const Source& source) { state_->accounts.try_emplace(NameOf(source)); }

bool Conversion::Knows(const Source& source) const { return state_->accounts.contains(NameOf(source)); }

Imported Conversion::Finish() {
  Fill(spec::kApiVersion.path, spec::kApiVersion.example);
  Fill(spec::kName.path, Gap("a name for the cluster"));
  Fill(spec::kKubernetesVersion.path, Gap("the version of Kubernetes"));
  Fill(spec::kMachinesProvider.path, "ssh");
  Fill("pools", Gap("the pools, with their roles and hosts"));
  const std::unique_ptr<Entry> root = Entry::Root(state_->file);
  for (const auto& [path, comment] : state_->comments) {
    if (Entry* entry = root->Find(path)) entry->comment = comment;
  }
  Imported imported{.errors = Repair(*root)};
  std::vector<std::string> unsupported;
  std::map<std::string, std::vector<std::string>> obsolete;
  for (auto [name, account] : state_->accounts) {
    if (account.claims.empty() && account.losses.empty()) continue;
    const KeyReport& report = imported.keys.emplace_back(Settle(*root, name, account));
    if (account.losses.empty()) continue;
    const std::string key = fmt::format("{} {}{}", report.source.place.ToString(), report.source.key,
                                        report.to.empty() ? "" : " (in part)");
    if (report.status == KeyStatus::kUnsupported) {
      unsupported.push_back(key + ": " + report.reason);
    } else {
      obsolete[report.reason].push_back(key);
    }
  }
  CollectUnreported(*root, unsupported);

  const std::string body = WriteEntries(*root);
  std::map<size_t, const Entry*> gaps;
  ForEachWritten(*root, [&](const Entry& entry) {
    if (entry.IsGap()) gaps.emplace(entry.value_begin, &entry);
    if (entry.name == "env" && !entry.IsSetting() && entry.setting != nullptr &&
        entry.setting->type.is_content())
      AddOnce(imported.variables, entry.scalar.text());
  });
  for (const auto& [offset, gap] : gaps) {
    imported.gaps.push_back(gap->key);
    imported.wanted.emplace_back(*spec::WantedByGap(gap->scalar.text()));
  }
  imported.cluster =
      Comment(fmt::format("Made from {}.", state_->origin)) + "\n" +
      Comment(gaps.empty() ? "`slipway explain KEY` documents any setting."
                           : "`slipway validate` names the gaps that are left to fill.") +
      "\n" + body + Paragraph("To be mended by hand:", imported.errors) +
      Paragraph("Unsupported: these had an effect, and are not carried over.", unsupported) +
      Paragraph("Obsolete: these are gone upstream, or have no meaning here.", ByReason(obsolete));
  return imported;
}

}  // namespace slipway::imports
