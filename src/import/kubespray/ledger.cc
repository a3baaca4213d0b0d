#include "import/kubespray/ledger.h"

#include "base/text.h"
#include "import/ansible/scalars.h"
#include "import/kubespray/defaults.h"
#include "import/kubespray/reasons.h"
#include "import/kubespray/secrets.h"

namespace slipway::imports::kubespray {
namespace {

using ansible::Definition;
using ansible::Host;
using ansible::MakeOpaque;

// For all hosts together, each of which may see another value.
constexpr size_t kMaxExpandedBytes = size_t{64} << 20;

bool HasTemplates(const Input& value) {
  return ansible::HasTemplate(value.scalar.text()) || std::ranges::any_of(value.children, HasTemplates);
}

void Report(Conversion& conversion, const Source& source, const Verdict& verdict) {
  if (verdict.status == KeyStatus::kObsolete) return conversion.Obsolete(source, verdict.reason);
  conversion.Unsupported(source, verdict.reason);
}

bool IsPartOf(std::string_view key, std::string_view whole) {
  return key.starts_with(whole) &&
         (key.size() == whole.size() || key[whole.size()] == '.' || key[whole.size()] == '[');
}

}  // namespace

Ledger::Found Ledger::Look(std::string_view names, const Host& host) {
  const std::vector<std::string> candidates = Words(names);
  Found found;
  const Input* written = nullptr;
  for (const std::string& name : candidates) {
    if (found.definition == nullptr) found.definition = inventory_.Find(host, name);
    if (written == nullptr) written = Defaults().Find(name);
  }
  if (found.definition != nullptr) written = &found.definition->value;
  if (written == nullptr) return found;

  Input& value = found.evaluated.value;
  if (expanded_bytes_ > kMaxExpandedBytes && found.definition != nullptr && HasTemplates(*written)) {
    value.name = written->name;
    value.place = written->place;
    MakeOpaque(value,
               fmt::format("references that bring in more than {} MiB in all", kMaxExpandedBytes >> 20));
    return found;
  }
  const bool proxy = written->name == "http_proxy" || written->name == "https_proxy";
  found.evaluated =
      ansible::Evaluate(*written, {inventory_, host, Defaults(), IsSecret, proxy ? kHidden : ""});
  expanded_bytes_ += found.evaluated.bytes;
  proxy ? HidePassword(value) : HideSecrets(value);
  return found;
}

size_t Ledger::Enter(const Found& found) {
  const bool known = Variable{.value = found.evaluated.value}.known();
  const auto [at, added] = index_.emplace(std::pair(found.definition, known), entries_.size());
  if (added) entries_.push_back({found.definition, found.evaluated.value});
  for (const ansible::Reference& reference : found.evaluated.references)
    entries_[at->second].references.emplace(reference.definition,
                                            found.definition->value.name + reference.part);
  return at->second;
}

Variable Ledger::Peek(std::string_view names, const Host& host) {
  Input value = Look(names, host).evaluated.value;
  return {.key = value.name, .value = std::move(value)};
}

Variable Ledger::Get(std::string_view names, std::span<const Host* const> hosts) {
  const std::vector<std::string> candidates = Words(names);
  asked_.insert(candidates.begin(), candidates.end());
  Variable variable{candidates[0]};
  std::string fingerprint;
  std::set<size_t> seen;
  // Only references make one definition differ from host to host.
  std::set<const Definition*> constant;
  for (const Host* host : hosts) {
    const Definition* definition = nullptr;
    for (size_t at = 0; at < candidates.size() && definition == nullptr; ++at)
      definition = inventory_.Find(*host, candidates[at]);
    if (definition == nullptr || constant.contains(definition)) continue;
    Found found = Look(names, *host);
    const std::string own = Fingerprint(found.evaluated.value);
    if (found.evaluated.references.empty() && own == Fingerprint(definition->value))
      constant.insert(definition);
    if (!variable.given()) {
      variable = {definition->value.name, found.evaluated.value};
      fingerprint = own;
    }
    if (own != fingerprint && definition == entries_[variable.entries[0]].definition) {
      MakeOpaque(found.evaluated.value,
                 "a template that differs from host to host, where Slipway has one value");
      return {variable.key, found.evaluated.value, {Enter(found)}};
    }
    const size_t entry = Enter(found);
    if (own != fingerprint) {
      entries_[entry].conflict = fmt::format("Slipway has one value for these hosts, and took that of {}",
                                             variable.value.place.ToString());
    } else if (seen.insert(entry).second) {
      variable.entries.push_back(entry);
    }
  }
  if (!variable.given() && !hosts.empty()) variable.value = Peek(names, *hosts[0]).value;
  return variable;
}

const Input& Ledger::Written(const Variable& given) const {
  return entries_[given.entries.at(0)].definition->value;
}

std::vector<Source> Ledger::Take(const Variable& variable) {
  std::vector<Source> sources;
  const std::string below =
      variable.key.substr(std::min(variable.key.find_first_of(".["), variable.key.size()));
  for (const size_t index : variable.entries) {
    const Input& written = entries_[index].definition->value;

    sources.push_back({written.name + below, sources.empty() ? variable.value.place : written.place});
    entries_[index].taken.emplace(sources.back().key, sources.back().place.line);
  }
  return sources;
}

void Ledger::ReportRest(Conversion& conversion, const Entry& entry, const Variable& part, const Host& judge) {
  if (entry.taken.contains(part.key)) return;
  const auto has_taken = [&](const std::string& start) {
    const auto next = entry.taken.lower_bound(start);
    return next != entry.taken.end() && next->first.starts_with(start);
  };
  if (has_taken(part.key + ".") || has_taken(part.key + "[")) {
    for (const Variable& child : part.parts()) ReportRest(conversion, entry, child, judge);
    return;
  }
  Report(conversion, {part.key, part.value.place},
         Judge(part, true, [&](std::string_view name) { return Peek(name, judge); }));
}

void Ledger::ReportUnseen(Conversion& conversion, const Hosts& hosts) {
  std::vector<Hosts> reached(inventory_.layers.size());
  for (const Host* host : hosts) {
    for (const size_t layer : host->layers) reached[layer].push_back(host);
  }
  for (const Definition& definition : inventory_.definitions) {
    if (credited_.contains(&definition) || index_.contains({&definition, true}) ||
        index_.contains({&definition, false}))
      continue;
    const Source source{definition.value.name, definition.value.place};
    const Hosts& candidates = reached[definition.layer];
    const auto winner = std::ranges::find_if(
        candidates, [&](const Host* host) { return inventory_.Find(*host, source.key) == &definition; });
    if (candidates.empty()) {
      conversion.Obsolete(source, "it reaches no host of the cluster");
    } else if (winner == candidates.end()) {
      conversion.Obsolete(source, "it is overridden by " +
                                      inventory_.Find(*candidates[0], source.key)->value.place.ToString());
    } else if (asked_.contains(source.key)) {
      conversion.Obsolete(source, "it has no effect on the hosts that it reaches");
    } else {
      const Variable variable =
          Words(source.key) == std::vector{source.key} ? Peek(source.key, **winner) : Variable{source.key};
      Report(conversion, source,
             Judge(variable, false, [&](std::string_view name) { return Peek(name, *hosts[0]); }));
    }
  }
}

// A variable that a mapped one refers to is mapped to the same keys, which a draft of the report gives.
void Ledger::CreditReferences(Conversion& conversion) {
  const auto refers = [](const Entry& entry) { return !entry.taken.empty() && !entry.references.empty(); };
  if (std::ranges::none_of(entries_, refers)) return;
  const Imported draft = conversion.Finish();
  std::map<std::tuple<std::string, size_t, std::string>, std::vector<std::string>> targets;
  for (const KeyReport& report : draft.keys)
    targets[{report.source.place.file, report.source.place.line, report.source.key}] = report.to;

  for (const Entry& entry : entries_) {
    const Input& user = entry.definition->value;
    for (const auto& [definition, part] : entry.references) {
      for (const auto& [taken, line] : entry.taken) {
        if (!IsPartOf(part, taken) && !IsPartOf(taken, part)) continue;
        for (const std::string& key : targets[{user.place.file, line, taken}]) {
          conversion.Used({definition->value.name, definition->value.place}, key,
                          user.name + " refers to it");
          credited_.insert(definition);
        }
      }
    }
  }
}

Imported Ledger::Finish(Conversion& conversion, const Hosts& hosts) {
  CreditReferences(conversion);
  for (const KeyReport& report : inventory_.passed_over)
    Report(conversion, report.source, {report.status, report.reason});
  for (const Entry& entry : entries_) {
    if (entry.taken.empty() && credited_.contains(entry.definition)) continue;
    const Variable whole{entry.definition->value.name, entry.value};
    if (!entry.conflict.empty() && entry.taken.empty() && whole.known()) {
      conversion.Unsupported({whole.key, whole.value.place}, entry.conflict);
    } else {
      ReportRest(conversion, entry, whole, *hosts[0]);
    }
  }
  ReportUnseen(conversion, hosts);
  return conversion.Finish();
}

}  // namespace slipway::imports::kubespray
