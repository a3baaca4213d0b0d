#include "plan/cloud.h"

namespace slipway::plan {
namespace {

// By the target of the steps that concern each.
using Prices = std::map<std::string, double>;

// One that keeps its type keeps its price, which a withdrawn type no longer has in the catalogue.
template <class Item>
double PriceOf(const Item& item, const Item* found, const std::map<std::string, model::CloudType>& types) {
  if (found != nullptr && found->type == item.type) return found->resource.price;
  const auto type = types.find(item.type);
  return type != types.end() && type->second.places.contains(item.location)
             ? type->second.places.at(item.location).price
             : 0;
}

template <class Item>
const Item* Among(const std::map<std::string, Item>& items, const std::string& key) {
  return items.contains(key) ? &items.at(key) : nullptr;
}

Prices PricesOf(const model::Cloud& cloud, const model::Cloud& found, const model::Offer& offer) {
  Prices prices;
  for (const auto& [name, server] : cloud.servers) {
    const double* address = server.is_public ? Among(offer.address_prices, server.location) : nullptr;
    prices[TargetOf(model::kServerTarget, name)] =
        PriceOf(server, Among(found.servers, name), offer.server_types) + (address != nullptr ? *address : 0);
  }
  for (const auto& [key, balancer] : cloud.balancers)
    prices[TargetOf(model::kBalancerTarget, key)] =
        PriceOf(balancer, Among(found.balancers, key), offer.balancer_types);
  for (const auto& [key, volume] : cloud.volumes)
    prices[TargetOf(model::kVolumeTarget, key)] = static_cast<double>(volume.size_gb) * offer.gigabyte_price;
  return prices;
}

double Sum(const Prices& prices) {
  double sum = 0;
  for (const auto& entry : prices) sum += entry.second;
  return sum;
}

}  // namespace

void AddCost(const model::Desired& desired, const model::Observed& observed, model::Plan& plan) {
  if (!observed.cloud || !observed.cloud->offer) return;
  const model::Cloud& found = observed.cloud->found;
  const model::Offer& offer = *observed.cloud->offer;
  const Prices before = PricesOf(found, found, offer);
  const Prices wanted = desired.cloud ? PricesOf(*desired.cloud, found, offer) : Prices();
  Prices after = before;
  for (const model::Step& step : plan.steps) {
    using enum model::Action;
    const bool of_server =
        step.action == kCreateMachine || step.action == kResize || step.action == kDeleteMachine;
    const std::string target =
        of_server ? TargetOf(model::kServerTarget, *step.host) : step.target.value_or("");
    if (step.action == kDeleteMachine || step.action == kDeleteResource) {
      after.erase(target);
    } else if (wanted.contains(target)) {
      after[target] = wanted.at(target);
    }
  }
  plan.cost = {offer.currency, Sum(before), Sum(after)};
}

}  // namespace slipway::plan
