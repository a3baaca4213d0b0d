#include "machines/hetzner/survey.h"

#include <set>

#include "base/percent.h"
#include "base/text.h"
#include "machines/hetzner/labels.h"
#include "machines/hetzner/read.h"

namespace slipway::machines::hetzner {
namespace {

using List = doc::Value::List;

std::string Query(std::string_view name, const std::string& value) {
  return fmt::format("{}={}", name, PercentEncode(value));
}

template <class Item>
std::set<std::int64_t> IdsOf(const std::map<std::string, Item>& items) {
  std::set<std::int64_t> ids;
  for (const auto& entry : items) ids.insert(entry.second.resource.id);
  return ids;
}

size_t CountOthers(const doc::Value& ids, const std::set<std::int64_t>& ours) {
  return static_cast<size_t>(
      std::ranges::count_if(ids.list(), [&](const doc::Value& id) { return !ours.contains(id.integer()); }));
}

class Finder {
 public:
  Finder(clients::Hetzner& api, const spec::Spec& spec, const Context& context)
      : api_(api), spec_(spec), context_(context) {}

  Result<model::Cloud> Find() && {
    TRY_ASSIGN(const doc::Value firewall, One("firewalls", std::nullopt));
    if (!firewall.is_null()) found_.firewall = ReadFirewall(firewall);
    TRY_ASSIGN(const doc::Value network, FindNetwork());
    TRY_ASSIGN(const auto groups, FindGroups());
    TRY(FindMembers());

    const std::set<std::int64_t> servers = IdsOf(found_.servers);
    for (const auto& [key, group] : groups)
      found_.groups.at(key).strangers = CountOthers(group["servers"], servers);
    if (found_.network)
      found_.network->resource.strangers = CountOthers(network["servers"], servers) +
                                           CountOthers(network["load_balancers"], IdsOf(found_.balancers));
    for (const doc::Value& use : firewall["applied_to"].list())
      found_.firewall->resource.strangers += servers.contains(use["server"]["id"].integer()) ? 0 : 1;
    return std::move(found_);
  }

 private:
  Result<List> Own(const std::string& kind) {
    const std::optional<std::string> id = spec_.Get(spec::kId);
    const std::string selector =
        id ? fmt::format("{}={}", kIdLabel, *id)
           : fmt::format("{}={},{}=true", kClusterLabel, spec_.Get(spec::kName), kByNameLabel);
    TRY_ASSIGN(List items, api_.List(kind, Query("label_selector", selector) + "&sort=id", context_));
    for (const doc::Value& item : items) {
      const doc::Value& labels = item["labels"];
      if (ParseInteger(labels[kFormatLabel].text()) > kLabelFormat)
        return Refused("{} was made by a newer Slipway", item["name"].text());
      if (!found_.id.empty() && found_.id != labels[kIdLabel].text())
        return Refused(
            "the project has two clusters of this name, {} and {}\nhint: put the one that you mean in the "
            "file, as `id`",
            found_.id, labels[kIdLabel].text());
      found_.id = labels[kIdLabel].text();
      found_.name = labels[kClusterLabel].text();
      found_.by_name |= labels[kByNameLabel].is_text();
    }
    return items;
  }

  static Error Twice(const doc::Value& item, std::int64_t first) {
    return Refused(
        "{} (ID {}) has the same labels as the one with the ID {}\nhint: delete the one that is not in use, "
        "or take Slipway's labels off it",
        item["name"].text(), item["id"].integer(), first);
  }

  // The cluster's own, or else the one of that name. Null if there is none.
  Result<doc::Value> One(const std::string& kind, const std::optional<std::string>& name) {
    TRY_ASSIGN(const List items, name ? api_.List(kind, Query("name", *name), context_) : Own(kind));
    if (items.size() < 2) return items.empty() ? doc::Value() : items[0];
    return name ? Refused("the project has several {} named {}", kind, *name)
                : Twice(items[1], items[0]["id"].integer());
  }

  Result<doc::Value> FindNetwork() {
    TRY_ASSIGN(doc::Value network, One("networks", std::nullopt));
    const bool own = !network.is_null();
    if (const auto existing = spec_.Get(spec::kHetznerNetworkExisting); existing && !own) {
      TRY_ASSIGN(network, One("networks", existing));
    }
    if (network.is_null()) return network;
    found_.network = ReadNetwork(network);
    found_.network->resource.own = own;
    return network;
  }

  Result<doc::Value::Map> FindGroups() {
    doc::Value::Map groups;
    TRY_ASSIGN(const List own, Own("placement_groups"));
    for (const doc::Value& group : own) {
      const auto [first, fresh] = groups.emplace(group["labels"][kNameLabel].text(), group);
      if (!fresh) return Twice(group, first->second["id"].integer());
      found_.groups[first->first] = ReadResource(group);
    }
    if (const auto existing = spec_.Get(spec::kHetznerExistingPlacementGroup)) {
      TRY_ASSIGN(const doc::Value group, One("placement_groups", existing));
      if (group.is_null()) return groups;
      const std::string key = model::ExistingGroupKey(*existing);
      groups[key] = group;
      (found_.groups[key] = ReadResource(group)).own = false;
    }
    return groups;
  }

  template <class Item>
  static Status Add(std::map<std::string, Item>& items, const std::string& key, const Item& item,
                    const doc::Value& object) {
    const auto [first, fresh] = items.emplace(key, item);
    return fresh ? Status() : Twice(object, first->second.resource.id);
  }

  Status FindMembers() {
    TRY_ASSIGN(const List servers, Own("servers"));
    for (const doc::Value& server : servers)
      TRY(Add(found_.servers, server["labels"][kNameLabel].text(), ReadServer(server, found_), server));
    TRY_ASSIGN(const List balancers, Own("load_balancers"));
    for (const doc::Value& object : balancers) {
      const model::LoadBalancer balancer = ReadBalancer(object, found_);
      TRY(Add(found_.balancers, balancer.Key(), balancer, object));
    }
    TRY_ASSIGN(const List volumes, Own("volumes"));
    for (const doc::Value& object : volumes) {
      const model::Volume volume = ReadVolume(object, found_);
      TRY(Add(found_.volumes, volume.Key(), volume, object));
    }
    return {};
  }

  clients::Hetzner& api_;
  const spec::Spec& spec_;
  const Context& context_;
  model::Cloud found_;
};

Result<List> FindImages(clients::Hetzner& api, const spec::Spec& spec, const Context& context) {
  const std::optional<std::string> snapshot = spec.Get(spec::kHetznerFlatcarSnapshot);
  if (!snapshot)
    return api.List("images", "type=system&" + Query("name", spec.Get(spec::kHetznerImage)), context);
  const std::optional<std::int64_t> id = ParseInteger(*snapshot);
  if (!id) return api.List("images", "type=snapshot&" + Query("label_selector", *snapshot), context);
  const auto reply = api.Get(fmt::format("/images/{}", *id), context);
  if (reply.Is(ErrorKind::kNotFound)) return List();
  TRY(reply);
  return List{(*reply)["image"]};
}

Status AddPrices(clients::Hetzner& api, model::Offer& offer, const Context& context) {
  TRY_ASSIGN(const doc::Value reply, api.Get("/pricing", context));
  const doc::Value& pricing = reply["pricing"];
  offer.currency = pricing["currency"].text();
  offer.gigabyte_price = ReadAmount(pricing["volume"]["price_per_gb_month"]);
  for (const doc::Value& address : pricing["primary_ips"].list()) {
    if (address["type"].text() == "ipv4") offer.address_prices = ReadPrices(address);
  }
  return {};
}

bool IsOnNetwork(const doc::Value& net, const model::Cloud& found) {
  return found.network && net["network"].integer() == found.network->resource.id;
}

std::string Spelt(std::string_view kind, const doc::Value& object) {
  return fmt::format("the {} {} (ID {})", kind, object["name"].text(), object["id"].integer());
}

}  // namespace

Result<model::Cloud> FindOwn(clients::Hetzner& api, const spec::Spec& spec, const Context& context) {
  return Finder(api, spec, context).Find();
}

Result<model::Offer> FindOffer(clients::Hetzner& api, const spec::Spec& spec, const Context& context) {
  model::Offer offer;
  TRY_ASSIGN(const List locations, api.List("locations", "", context));
  for (const doc::Value& location : locations)
    offer.zones[location["name"].text()] = location["network_zone"].text();
  const std::string today = FormatTime(context.clock().UnixSeconds());
  for (const auto& [kind, into] : {std::pair("server_types", &offer.server_types),
                                   std::pair("load_balancer_types", &offer.balancer_types)}) {
    TRY_ASSIGN(const List types, api.List(kind, "", context));
    for (const doc::Value& type : types) (*into)[type["name"].text()] = ReadType(type, today);
  }
  TRY(AddPrices(api, offer, context));
  TRY_ASSIGN(const List keys, api.List("ssh_keys", "", context));
  for (const doc::Value& key : keys)
    offer.ssh_keys[key["name"].text()] = {key["id"].integer(), std::string(Trim(key["public_key"].text()))};
  TRY_ASSIGN(List images, FindImages(api, spec, context));
  std::ranges::sort(images, {}, [](const doc::Value& image) {
    return std::pair(image["created"].text(), image["id"].integer());
  });
  for (const doc::Value& image : images) {
    if (image["status"].text() == "available")
      offer.images[ArchOf(image)] = {image["id"].integer(),
                                     static_cast<std::int64_t>(image["disk_size"].real())};
  }
  return offer;
}

Status FindTaken(clients::Hetzner& api, model::CloudView& view, const Context& context) {
  for (const bool servers : {true, false}) {
    const std::set<std::int64_t> ours = servers ? IdsOf(view.found.servers) : IdsOf(view.found.balancers);
    TRY_ASSIGN(const List members, api.List(servers ? "servers" : "load_balancers", "sort=id", context));
    for (const doc::Value& member : members) {
      if (ours.contains(member["id"].integer())) continue;
      if (servers) view.taken_names.insert(member["name"].text());
      for (const doc::Value& net : member["private_net"].list()) {
        if (!IsOnNetwork(net, view.found)) continue;
        std::vector<std::string> texts = net["alias_ips"].texts();
        texts.push_back(net["ip"].text());
        for (const std::string& text : texts) view.taken_addresses.insert(IpAddress::Parse(text).ValueOr({}));
      }
    }
  }
  return {};
}

Status FindLeftovers(clients::Hetzner& api, model::CloudView& view, const std::vector<std::string>& volumes,
                     const Context& context) {
  const std::set<std::int64_t> servers = IdsOf(view.found.servers);
  const std::set<std::int64_t> own_volumes = IdsOf(view.found.volumes);
  TRY_ASSIGN(const List all_volumes, api.List("volumes", "sort=id", context));
  for (const doc::Value& volume : all_volumes) {
    const std::int64_t id = volume["id"].integer();
    if (!own_volumes.contains(id) &&
        (servers.contains(HolderOf(volume)) || Contains(volumes, std::to_string(id))))
      view.leftovers.push_back(Spelt("volume", volume));
  }
  TRY_ASSIGN(const List balancers,
             api.List("load_balancers", Query("label_selector", "hcloud-ccm/service-uid"), context));
  const bool own_network = view.found.network && view.found.network->resource.own;
  for (const doc::Value& balancer : balancers) {
    const auto is_ours = [&](const doc::Value& target) {
      return servers.contains(target["server"]["id"].integer());
    };
    const auto is_here = [&](const doc::Value& net) { return own_network && IsOnNetwork(net, view.found); };
    if (std::ranges::any_of(balancer["targets"].list(), is_ours) ||
        std::ranges::any_of(balancer["private_net"].list(), is_here))
      view.leftovers.push_back(Spelt("load balancer", balancer));
  }
  return {};
}

}  // namespace slipway::machines::hetzner
