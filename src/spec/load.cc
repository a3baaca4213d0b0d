#include "spec/load.h"

#include <algorithm>

#include "base/files.h"
#include "doc/codec.h"
#include "doc/yaml_tree.h"
#include "spec/cross_checks.h"
#include "spec/draft.h"
#include "spec/gaps.h"
#include "spec/projects.h"

namespace slipway::spec {
namespace {

Host MakeHost(const doc::Value& given) {
  Host host{.name = given["name"].text(),
            .addresses = kPoolHostAddress.decode(given["address"]),
            .ssh_address = given["sshAddress"].text(),
            .type = given["type"].text(),
            .location = given["location"].text(),
            .slot = given["name"].text()};
  if (host.ssh_address.empty() && !host.addresses.empty())
    host.ssh_address = given["address"].list().front().text();
  if (!given["labels"].is_null()) host.labels = kPoolHostLabels.decode(given["labels"]);
  host.disks = given["disks"].list();
  return host;
}

Pool MakePool(const std::string& name, const doc::Value& given) {
  Pool pool{.name = name,
            .count = kPoolCount.decode(given["count"]),
            .max_count = kPoolMaxCount.decode(given["maxCount"]),
            .labels = kPoolLabels.decode(given["labels"]),
            .taints = kPoolTaints.decode(given["taints"])};
  for (const doc::Value& role : given["roles"].list())
    pool.roles.push_back(*doc::EnumNamed<Role>(role.text()));
  for (const doc::Value& host : given["hosts"].list()) pool.hosts.push_back(MakeHost(host));
  for (int i = 1; i <= pool.count.value_or(0); ++i) {
    const std::string host = fmt::format("{}-{}", name, i);
    pool.hosts.push_back({.name = host, .slot = host});
  }
  std::sort(pool.roles.begin(), pool.roles.end());
  if (pool.count)
    std::sort(pool.hosts.begin(), pool.hosts.end(),
              [](const Host& a, const Host& b) { return a.name < b.name; });
  return pool;
}

// Hosts are known by name, so their order must not show in the canonical value either.
void SortHosts(doc::Value& pool) {
  if (pool["hosts"].is_null()) return;
  std::vector<const doc::Value*> hosts;
  for (const doc::Value& host : pool["hosts"].list()) hosts.push_back(&host);
  std::sort(hosts.begin(), hosts.end(), [](const doc::Value* a, const doc::Value* b) {
    return (*a)["name"].text() < (*b)["name"].text();
  });
  doc::Value sorted = doc::Array();
  for (const doc::Value* host : hosts) sorted.Append(*host);
  pool.Set("hosts", std::move(sorted));
}

Spec MakeSpec(const Draft& draft, std::vector<NameUse> names, Outside outside, const Diagnostics& source) {
  Spec::Contents contents{.file_name = source.file_name(),
                          .text = source.text(),
                          .given = draft.root().Canonical(),
                          .names = std::move(names),
                          .outside = std::move(outside)};
  doc::Value& pools = contents.given.Member("pools");
  for (const auto& [name, pool] : pools.map()) {
    SortHosts(pools.Member(name));
    contents.pools.push_back(MakePool(name, pool));
  }
  return Spec(std::move(contents));
}

// Another tool's file would otherwise get an error for every key.
bool CheckKindOfFile(const doc::YamlNode& root, Diagnostics& out) {
  if (root.is_null()) {
    out.AddError(std::nullopt, "the file is empty", "`slipway init` writes one to start from");
    return false;
  }
  for (const auto& [key, value] : root.entries) {
    const bool foreign = value->is_scalar() && !value->is_null() && value->text != kApiVersion.example;
    if (key->text != kApiVersion.path || !foreign) continue;
    const auto is_pools = [](const doc::YamlNode::Entry& entry) { return entry.key->text == "pools"; };
    if (std::any_of(root.entries.begin(), root.entries.end(), is_pools)) break;
    out.AddError(
        value->where,
        fmt::format("apiVersion is {}, so this is not a Slipway cluster file", Quoted(value->text)),
        fmt::format("one starts with 'apiVersion: {}'; `slipway init` writes one", kApiVersion.example));
    return false;
  }
  return true;
}

LoadResult Load(std::string_view text, const std::string& file_name,
                const std::map<std::string, std::string>* known) {
  doc::YamlFile file = doc::ReadYaml(text, file_name);
  std::vector<Diagnostic> gaps = TakeGaps(file);
  LoadResult result{.diagnostics = std::move(file.diagnostics)};
  Diagnostics& out = result.diagnostics;
  if (file.root == nullptr || !CheckKindOfFile(*file.root, out)) return result;

  const Draft draft = Draft::Parse(*file.root, out);
  const Census census = CheckPools(draft, out);
  CheckNetwork(draft, census, out);
  CheckHetzner(draft, census, out);
  CheckBoot(draft, census, out);
  CheckComponents(draft, out);
  CheckPki(draft, out);
  CheckUpkeep(draft, out);
  CheckAddons(draft, out);
  CheckCatalog(draft, census, out);
  CheckAuth(draft, out);
  CheckPolicies(draft, out);
  CheckOverlaps(draft, out);
  CheckLists(draft, out);
  std::vector<NameUse> names = CheckNames(draft, out);
  Outside outside = ReadContents(draft, known, out);
  CheckProjects(draft, census, outside, out);
  // Last, so that a thousand of them crowd out no other error.
  for (Diagnostic& gap : gaps) out.Add(std::move(gap));
  if (!out.has_errors()) result.spec = MakeSpec(draft, std::move(names), std::move(outside), out);
  return result;
}

}  // namespace

LoadResult LoadFile(const std::string& path) {
  // One piece past the limit is enough for ReadYaml to refuse the file.
  std::string text;
  const Status status = ReadInPieces(path, [&](std::string_view piece) -> Status {
    text += piece;
    return text.size() > doc::kMaxYamlBytes ? Refused("too large") : Status();
  });
  if (status.ok() || text.size() > doc::kMaxYamlBytes) return LoadText(text, path);
  LoadResult result{.diagnostics = Diagnostics(path)};
  if (status.Is(ErrorKind::kNotFound)) {
    result.diagnostics.AddError(std::nullopt, "there is no such file",
                                "name another with -f, or write one with `slipway init`");
  } else {
    result.diagnostics.AddError(std::nullopt, status.error().message);
  }
  return result;
}

LoadResult LoadText(std::string_view text, const std::string& file_name) {
  return Load(text, file_name, nullptr);
}

LoadResult LoadWithOutside(std::string_view text, const std::map<std::string, std::string>& outside) {
  return Load(text, "cluster.yaml", &outside);
}

doc::Value DiagnosticsAsJson(const Diagnostics& diagnostics) {
  doc::Value list = doc::Array();
  for (const LocatedDiagnostic& item : diagnostics.Sorted()) {
    doc::Value entry = doc::Object(
        {{"severity", Name(item.severity)}, {"file", diagnostics.file_name()}, {"message", item.message}});
    if (item.where) {
      entry.Set("line", item.line);
      entry.Set("column", item.column);
    }
    if (!item.hint.empty()) entry.Set("hint", item.hint);
    list.Append(std::move(entry));
  }
  doc::Value report = doc::Object({{"valid", !diagnostics.has_errors()}, {"diagnostics", list}});
  if (diagnostics.omitted() > 0) report.Set("omitted", diagnostics.omitted());
  return report;
}

}  // namespace slipway::spec
