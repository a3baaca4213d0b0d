#include "campaign/verdict.h"

#include "base/text.h"
#include "doc/json.h"
#include "model/paths.h"
#include "sim/cluster_file.h"
#include "sim/invariants.h"
#include "sim/operator.h"

namespace slipway::campaign {
namespace {

// Of those that the file lists.
std::vector<doc::Value> Records(const Site& site, const Wish& wish) {
  std::vector<doc::Value> records;
  for (const std::string& name : wish.HostsOf("cp")) {
    const auto host = site.world.hosts.find(name);
    if (host == site.world.hosts.end() || host->second.foreign) continue;
    auto record = doc::ParseJson(host->second.disk.Text(model::In(model::kStateFolder, "record.json")));
    if (record.ok()) records.push_back(std::move(*record));
  }
  return records;
}

// A holder that is down may keep an older one for long. Null if there is none.
doc::Value NewestRecord(const Site& site, const Wish& wish) {
  const std::vector<doc::Value> records = Records(site, wish);
  const auto newest = std::ranges::max_element(
      records, {}, [](const doc::Value& record) { return record["stamp"]["generation"].integer(); });
  return newest == records.end() ? doc::Value() : *newest;
}

void Breach(Site& site, const std::string& what) { site.world.history.violations.push_back(what); }

}  // namespace

void TakeAwayLeavers(Site& site, const std::set<std::string>& uncleaned) {
  std::vector<std::string> gone;
  for (const auto& entry : site.world.hosts) {
    if (!Contains(site.wish.Hosts(), entry.first)) gone.push_back(entry.first);
  }
  if (gone.empty() || site.wish.provider != "ssh") return;
  const doc::Value newest = NewestRecord(site, site.wish);
  if (newest.is_null()) return;
  for (const std::string& name : gone) {
    if (!newest["hosts"][name].is_null()) continue;
    sim::Host& host = site.world[name];
    const bool runs = std::ranges::any_of(host.units, [](const auto& unit) { return unit.second.wanted; });
    if ((runs || host.disk.Has(model::kConfigFolder)) && !host.foreign && !uncleaned.contains(name))
      Breach(site, name + " has left the record, and was not cleaned");
    site.world.Delete(host);
  }
}

bool IsRotating(const Site& site) {
  return std::ranges::any_of(Records(site, site.wish),
                             [](const doc::Value& record) { return !record["pki"]["rotation"].is_null(); });
}

bool WasAppliedLast(const Site& site, const Wish& wish) {
  const doc::Value ours = NewestRecord(site, wish);
  return ours["file"].text() == wish.Text() &&
         ours["stamp"]["generation"].integer() >=
             NewestRecord(site, site.wish)["stamp"]["generation"].integer();
}

void CheckWhole(Site& site) {
  sim::World& world = site.world;
  const std::vector<std::string> listed = site.wish.Hosts();
  for (const auto& entry : world.hosts) {
    if (!Contains(listed, entry.first)) Breach(site, entry.first + " is left over");
  }
  if (!world.history.violations.empty()) return;
  for (const std::string& ailment : sim::Ailments(world)) Breach(site, ailment);
  if (!world.history.violations.empty()) return;
  if (IsRotating(site)) Breach(site, "a rotation cannot be finished");
  for (const auto& [path, object] : world.Etcd().objects) {
    if (IsWithin(path, "/api/v1/nodes") &&
        (!Contains(listed, object["metadata"]["name"].text()) || object["spec"]["unschedulable"].flag()))
      Breach(site, path + " is left over or cordoned");
  }
  if (site.has_data && !world.Etcd().objects.contains(kLedger)) Breach(site, "the users' data is lost");
  const sim::Report next = sim::Operator{world}.Plan(sim::SpecOf(site.wish.Text()));
  if (!next.ok()) Breach(site, "the next plan fails: " + next.errors);
  for (const model::Step& step : next.plan.steps)
    Breach(site, "the next plan has " + step.id + ": " + step.reason);
  if (!site.cloud) return;
  for (const std::string& violation : site.cloud->api().violations()) Breach(site, violation);
}

}  // namespace slipway::campaign
