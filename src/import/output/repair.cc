#include "import/output/repair.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "import/output/writer.h"
#include "import/secrecy.h"
#include "spec/items.h"
#include "spec/load.h"
#include "spec/parse_setting.h"

namespace slipway::imports {
namespace {

using model::Impact;
using Shape = Entry::Shape;
using Item = spec::Type::Item;

// Mending one error can bring the next to light, as when a setting needed the one that went.
constexpr int kMostRounds = 50;

bool Has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

Entry* WrittenAt(Entry& root, std::string_view key) {
  Entry* entry = root.Find(SplitKey(key));
  return entry != nullptr && entry->IsWritten() ? entry : nullptr;
}

// Without it the file would describe another cluster, and no later edit could make up for that.
bool IsEssential(const spec::Declaration& setting) {
  if (setting.required || setting.impact == Impact::kForbidden || &setting == &spec::kKubernetesVersion)
    return true;
  return &setting == &spec::kPoolCount || &setting == &spec::kPoolType || &setting == &spec::kPoolLocations;
}

void Refuse(Entry& entry, Loss loss, bool needless = false) {
  const spec::Declaration* setting = entry.setting;
  const bool essential = setting != nullptr && (needless ? setting->required : IsEssential(*setting));
  if (essential &&
      (entry.IsSetting() || setting->check.one_per_family || entry.parent->Written().size() == 1)) {
    const bool version = setting == &spec::kKubernetesVersion;
    entry.Replace(Gap(fmt::format("{}: {}", version ? "a supported version" : "another value", loss.reason)));
    entry.comment.clear();
    loss.status = KeyStatus::kUnsupported;
  } else {
    entry.left_out = true;
  }
  entry.loss = std::move(loss);
}

// Its names are the user's own, so that only they can tell what a value is.
bool IsFreeForm(const spec::Declaration& setting) {
  return setting.type.item == Item::kAny || setting.type.shape == spec::Type::Shape::kMapOfLists ||
         setting.path.ends_with("Env") || setting.path.ends_with(".env");
}

bool IsSecretInClear(const Entry& entry) {
  const std::string text = TextOf(entry.scalar);
  const bool reference = entry.setting->type.is_content() && !entry.name.empty() && !entry.IsSetting();
  if (entry.setting->type.item == Item::kSecret && !reference) return !text.empty();
  if (entry.setting->type.item != Item::kTaint && HoldsSecret(text)) return true;
  if (!IsFreeForm(*entry.setting) || entry.IsSetting()) return false;
  // Kubernetes lists variables as pairs of a name and a value.
  const Entry* label = entry.name == "value" ? entry.parent->Child("name") : nullptr;
  if (label != nullptr) return IsNamedSecret(label->scalar.text(), text);
  return IsNamedSecret(entry.name.empty() ? entry.parent->name : entry.name, text);
}

void KeepSecretOut(Entry& entry) {
  if (entry.shape != Shape::kScalar || entry.IsGap()) return;
  if (entry.setting == nullptr ? !HoldsSecret(entry.scalar.text()) : !IsSecretInClear(entry)) return;
  if (entry.setting != nullptr && entry.setting->type.is_content() &&
      (entry.IsSetting() || entry.name.empty())) {
    entry.Replace(SecretFrom(VariableFor(entry.key)));
  } else {
    Refuse(entry, {.reason = std::string(kHoldsSecret)});
  }
}

doc::Value Canonical(const spec::Declaration& setting, const doc::Value& scalar) {
  const spec::Reading reading = spec::ReadItem(setting, TextOf(scalar));
  return std::holds_alternative<doc::Value>(reading) ? std::get<doc::Value>(reading) : doc::Value();
}

void LeaveOutDefault(Entry& root, Entry& entry) {
  if (!entry.IsSetting() || IsEssential(*entry.setting) || entry.setting->default_value.empty()) return;
  const spec::Declaration& setting = *entry.setting;
  if (entry.place->is_override() && WrittenAt(root, setting.path) != nullptr) return;
  // Whether an add-on is named at all says something too.
  if (setting.path.starts_with("addons.") && entry.name == "enabled") return;
  doc::Value value = entry.shape == Shape::kList ? doc::Array() : Canonical(setting, entry.scalar);
  for (const Entry* item : entry.Written()) value.Append(Canonical(setting, item->scalar));
  if (!value.is_null() && value == spec::DefaultValue(setting)) entry.left_out = true;
}

void PutGap(Entry& root, std::string_view key, std::string_view what) {
  Entry* entry = &root;
  for (const KeyStep& step : SplitKey(key)) {
    Entry* child = entry->Child(step.name);
    entry = child != nullptr ? child : &entry->Add(step.name, doc::Object());
  }
  entry->Replace(Gap(what));
}

// A host needs an address in each family that the pods have.
void CompleteAddresses(Entry& host, const std::vector<std::string>& pod_ranges) {
  const Entry* name = host.Child("name");
  const std::string who = name != nullptr && !name->IsGap() ? name->scalar.text() : "this host";
  Entry* address = host.Child("address");
  if (address == nullptr || !address->IsWritten()) {
    PutGap(host, "address",
           (pod_ranges.size() > 1 ? "the IPv4 and IPv6 addresses of " : "the address of ") + who);
    return;
  }
  const doc::Value given = address->ToValue();
  const doc::Value first = given.list().size() == 1 ? given.list().front() : given;
  const auto parsed = IpAddress::Parse(first.text());
  if (pod_ranges.size() < 2 || !parsed.ok()) return;
  if (!given.is_list()) address->Replace(doc::Array({first}));
  address->Add("", Gap(fmt::format("the {} address of {}", parsed->is_v6() ? "IPv4" : "IPv6", who)));
}

void AddGapsForRequired(Entry& root) {
  const Entry* provider = WrittenAt(root, spec::kMachinesProvider.path);
  const bool chooses_addresses = provider != nullptr && provider->scalar.text() == "hetzner";
  const Entry* pods = WrittenAt(root, spec::kNetworkPods.path);
  const std::vector<std::string> pod_ranges =
      pods != nullptr ? pods->ToValue().texts() : std::vector<std::string>();
  ForEachWritten(root, [&](Entry& entry) {
    if (entry.shape != Shape::kMap || entry.place == nullptr || entry.setting != nullptr) return;
    for (const spec::Place& member : entry.place->children) {
      const Entry* given = entry.Child(member.name);
      if (member.setting == nullptr || !member.required() || (given != nullptr && given->IsWritten()))
        continue;
      PutGap(entry, member.name, "its " + member.name);
    }
    if (entry.place->setting == &spec::kPoolHosts && !chooses_addresses) CompleteAddresses(entry, pod_ranges);
  });
}

// The innermost entry whose text has all of the range.
Entry& EntryAt(Entry& entry, const SourceRange& range) {
  for (const auto& child : entry.children) {
    if (child->begin <= range.begin && range.begin < child->end && child->IsWritten() &&
        (range.end <= child->end || range.begin != entry.value_begin))
      return EntryAt(*child, range);
  }
  return entry;
}

// What to take out for an error there.
Entry& Culprit(Entry& entry, std::string_view message) {
  const spec::Declaration* setting = entry.setting;
  if (setting == nullptr) return entry;
  // A reference and a taint are maps that stand or fall as one.
  if ((setting->type.is_content() || setting->type.item == Item::kTaint) && !entry.IsSetting() &&
      !entry.name.empty())
    return *entry.parent;
  // An error about a field is shown at the key of the whole config.
  if (setting->type.item != Item::kAny) return entry;
  for (Entry* member : entry.Written()) {
    if (Has(message, Quoted(member->name)) || Has(message, "'" + member->name + ".")) return *member;
  }
  return entry;
}

Loss LossFor(const Diagnostic& error) {
  constexpr std::array kGone{" has no flag ", " has no feature gate ", " has no admission plugin ",
                             " has no controller ", " has no config field "};
  std::string_view message = error.message;
  if (const size_t colon = message.find(": "); colon < message.find(' ')) message.remove_prefix(colon + 2);
  const bool unknown = std::ranges::any_of(kGone, [&](const char* words) { return Has(message, words); });
  // A hint with two parts names what has taken its place.
  const bool has_heir = Has(error.hint, "; ") || Has(error.hint, "it comes in");
  const bool obsolete = (unknown && !has_heir) || Has(message, "has no effect, since");
  // No flag of a cluster that ran was misspelt, and a key that is gone cannot be removed or allowed.
  const bool guesses = Has(message, kGone.front()) && error.hint.starts_with("did you mean");
  const bool helps =
      !error.hint.empty() && !guesses && !Has(error.hint, "remove ") && !Has(error.hint, "allowUnknown");
  return {obsolete ? KeyStatus::kObsolete : KeyStatus::kUnsupported,
          helps ? fmt::format("{}; {}", message, error.hint) : std::string(message)};
}

// No host is ever taken out to satisfy a rule.
bool MendPools(Entry& entry, const Loss& loss) {
  if (entry.setting == &spec::kPoolHosts) {
    entry.Add("", Gap("another host: " + loss.reason));
  } else if (entry.key == "pools") {
    const bool etcd = Has(loss.reason, "the role etcd");
    const std::string name = etcd ? "etcd" : "control";
    if (entry.Child(name) != nullptr) return false;
    entry.Add(name, Gap("a pool: " + loss.reason));
  } else if (Has(loss.reason, "neither hosts nor a count")) {
    PutGap(entry, "hosts", "the hosts of this pool");
  } else {
    return false;
  }
  return true;
}

bool IsPartOfPools(const Entry& entry) {
  if (entry.place == nullptr) return false;
  return entry.key == "pools" || entry.place->path == spec::kPoolPath ||
         entry.place->setting == &spec::kPoolHosts;
}

bool Mend(Entry& root, Entry& entry, const Diagnostic& error) {
  Loss loss = LossFor(error);
  // Where a default of Slipway's is at odds with the input, it is the default that must give way.
  const std::string subject = error.message.substr(0, error.message.find(' '));
  const spec::Declaration* blamed = spec::FindSetting(subject);
  if (blamed != nullptr && blamed->path == subject && blamed != entry.setting &&
      !blamed->default_value.empty() && WrittenAt(root, subject) == nullptr) {
    PutGap(root, subject, "a value: " + loss.reason);
    return true;
  }
  if (&entry == &root) return false;
  if (IsPartOfPools(entry)) return entry.shape != Shape::kScalar && MendPools(entry, loss);
  const bool at_key = error.where->begin < entry.value_begin;
  Refuse(Culprit(entry, error.message), std::move(loss), at_key);
  return true;
}

struct Finding {
  Entry* entry;
  Diagnostic error;
};

std::vector<Finding> Validate(Entry& root) {
  std::vector<Finding> findings;
  for (const Diagnostic& error : spec::LoadWithOutside(WriteEntries(root), {}).diagnostics.Sorted()) {
    if (error.severity != Severity::kError) continue;
    Entry& entry = error.where ? EntryAt(root, *error.where) : root;
    const bool names_gap = entry.IsGap() && error.where->begin >= entry.value_begin;
    if (!names_gap) findings.push_back({&entry, error});
  }
  return findings;
}

}  // namespace

std::vector<std::string> Repair(Entry& root) {
  ForEachWritten(root, KeepSecretOut);
  ForEachWritten(root, [&](Entry& entry) { LeaveOutDefault(root, entry); });
  AddGapsForRequired(root);
  std::vector<Finding> findings = Validate(root);
  for (int round = 0; round < kMostRounds; ++round) {
    bool mended = false;
    for (const auto& [entry, error] : findings) {
      if (!entry->left_out && !(entry->loss && entry->IsGap())) mended = Mend(root, *entry, error) || mended;
    }
    if (!mended) break;
    findings = Validate(root);
  }
  std::vector<std::string> left;
  left.reserve(findings.size());
  for (const Finding& finding : findings) left.push_back(finding.error.message);
  return left;
}

}  // namespace slipway::imports
