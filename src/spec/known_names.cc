#include "spec/known_names.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "spec/suggest.h"

namespace slipway::spec {
namespace {

constexpr std::string_view kFlags =
#include "spec/tables/flags.inc"
    ;
constexpr std::string_view kFeatureGates =
#include "spec/tables/feature_gates.inc"
    ;
constexpr std::string_view kAdmissionPlugins =
#include "spec/tables/admission_plugins.inc"
    ;
constexpr std::string_view kControllers =
#include "spec/tables/controllers.inc"
    ;
constexpr std::string_view kConfigFields =
#include "spec/tables/config_fields.inc"
    ;

struct Table {
  std::string_view noun;
  std::string_view text;  // Starts and ends with a newline.
};

Table TableOf(NameKind kind) {
  switch (kind) {
    case NameKind::kFlag:
      return {"flag", kFlags};
    case NameKind::kFeatureGate:
      return {"feature gate", kFeatureGates};
    case NameKind::kAdmissionPlugin:
      return {"admission plugin", kAdmissionPlugins};
    case NameKind::kController:
      return {"controller", kControllers};
    case NameKind::kConfigField:
      return {"config field", kConfigFields};
  }
  return {};
}

// One line of a table. A name has several where it changes, and they are in the order of their versions.
struct Row {
  std::string_view name;
  Version first;
  Version last;
  std::string_view locked_to;

  bool Covers(std::optional<Version> minor) const { return !minor || (first <= *minor && *minor <= last); }
};

// Removes and returns what precedes `separator`.
std::string_view Take(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

Version ParseMinor(std::string_view text) {
  Version version;
  for (const char digit : Take(text, '.')) version.major = version.major * 10 + (digit - '0');
  for (const char digit : text) version.minor = version.minor * 10 + (digit - '0');
  return version;
}

std::string FormatMinor(Version version) { return fmt::format("{}.{}", version.major, version.minor); }

bool Includes(std::string_view components, std::string_view component) {
  if (components == "kubernetes") return component.starts_with("kube");
  while (!components.empty()) {
    if (Take(components, ',') == component) return true;
  }
  return false;
}

// The component's rows that start with `prefix`. No other line is parsed, so a good name costs one search.
std::vector<Row> Rows(std::string_view table, std::string_view component, std::string_view prefix = {}) {
  const std::string start = fmt::format("\n{}", prefix);
  std::vector<Row> rows;
  for (size_t at = table.find(start); at != std::string_view::npos; at = table.find(start, at + 1)) {
    std::string_view rest = table.substr(at + 1);
    std::string_view line = Take(rest, '\n');
    Row row = {Take(line, ' '), ParseMinor(Take(line, ' ')), ParseMinor(Take(line, ' ')), {}};
    if (!Includes(Take(line, ' '), component)) continue;
    row.locked_to = line;
    rows.push_back(row);
  }
  return rows;
}

std::vector<Row> RowsNamed(std::string_view table, std::string_view component, std::string_view name) {
  std::vector<Row> rows = Rows(table, component, name);
  std::erase_if(rows, [&](const Row& row) { return row.name != name; });
  return rows;
}

bool AnyCovers(const std::vector<Row>& rows, std::optional<Version> minor) {
  return std::ranges::any_of(rows, [&](const Row& row) { return row.Covers(minor); });
}

// For a name that only other versions have.
std::string VersionHint(const std::vector<Row>& rows, Version minor) {
  const auto later = std::ranges::find_if(rows, [&](const Row& row) { return row.first > minor; });
  if (later != rows.end()) return "it comes in " + FormatMinor(later->first);
  return "it was removed in " + FormatMinor({rows.back().last.major, rows.back().last.minor + 1});
}

// etcd drops this prefix when a flag becomes stable.
std::string OtherEtcdSpelling(std::string_view flag) {
  constexpr std::string_view kPrefix = "experimental-";
  return flag.starts_with(kPrefix) ? std::string(flag.substr(kPrefix.size()))
                                   : fmt::format("{}{}", kPrefix, flag);
}

// The gate that has taken the place of one of etcd's experimental flags.
std::optional<std::string_view> EtcdGateFor(std::string_view flag) {
  if (flag == "experimental-initial-corrupt-check") return "InitialCorruptCheck";
  if (flag == "experimental-compact-hash-check-enabled") return "CompactHashCheck";
  if (flag == "experimental-enable-lease-checkpoint") return "LeaseCheckpoint";
  if (flag == "experimental-enable-lease-checkpoint-persist") return "LeaseCheckpointPersist";
  if (flag == "experimental-stop-grpc-service-on-defrag") return "StopGRPCServiceOnDefrag";
  if (flag == "experimental-txn-mode-write-with-shared-buffer") return "TxnModeWriteWithSharedBuffer";
  return std::nullopt;
}

std::string UnknownHint(NameKind kind, std::string_view component, std::optional<Version> minor,
                        std::string_view name) {
  const std::string_view table = TableOf(kind).text;
  const std::vector<Row> rows = RowsNamed(table, component, name);
  std::string when = minor && !rows.empty() ? VersionHint(rows, *minor) : "";
  if (kind == NameKind::kFlag && component == "etcd") {
    const std::string lead = when.empty() ? "" : when + "; ";
    const std::string other = OtherEtcdSpelling(name);
    if (AnyCovers(RowsNamed(table, component, other), minor)) {
      return fmt::format("{}did you mean '{}'?", lead, other);
    }
    const std::optional<std::string_view> gate = EtcdGateFor(name);
    if (gate && AnyCovers(RowsNamed(kFeatureGates, component, *gate), minor)) {
      return fmt::format("{}use the feature gate '{}'", lead, *gate);
    }
  }
  if (!when.empty()) return when;
  std::vector<std::string> names;
  for (const Row& row : Rows(table, component)) {
    if (row.Covers(minor)) names.emplace_back(row.name);
  }
  const std::optional<std::string> closest = Closest(name, names);
  return closest ? fmt::format("did you mean '{}'?", *closest) : "";
}

}  // namespace

std::optional<Problem> CheckKnownName(NameKind kind, std::string_view component,
                                      std::optional<Version> version, std::string_view name,
                                      std::string_view value) {
  if (version) version->patch = 0;
  const Table table = TableOf(kind);
  std::optional<Row> locked;
  for (const Row& row : RowsNamed(table.text, component, name)) {
    if (!row.Covers(version)) continue;
    if (row.locked_to.empty() || value.empty() || value == row.locked_to) return std::nullopt;
    locked = row;
  }
  const std::string who = fmt::format("{}{}", component, version ? " " + FormatMinor(*version) : "");
  if (locked) {
    return Problem{
        fmt::format("{} has the feature gate {} locked to {}", who, Quoted(name), locked->locked_to),
        "remove it"};
  }
  // Every version has flags, so their table says which versions are covered.
  if (!AnyCovers(Rows(kFlags, component), version) || Rows(table.text, component).empty())
    return std::nullopt;
  return Problem{fmt::format("{} has no {} {}", who, table.noun, Quoted(name)),
                 UnknownHint(kind, component, version, name)};
}

}  // namespace slipway::spec
