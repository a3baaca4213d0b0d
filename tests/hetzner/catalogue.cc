#include "hetzner/catalogue.h"

#include <algorithm>

#include "hetzner/refusal.h"

namespace slipway::fake::cloud {
namespace {

constexpr std::int64_t kIncludedTraffic = std::int64_t{20} << 40;

void Add(Entries& entries, Value view, Id first_id = 1) {
  const Id id = first_id + static_cast<Id>(entries.size());
  view.Set("id", id);
  entries[id] = {{id, view["name"].text(), view["labels"], view["created"].text()}, view};
}

Value Amount(double net) {
  return Object({{"net", fmt::format("{:.10f}", net)}, {"gross", fmt::format("{:.10f}", net * 1.19)}});
}

Value Price(const Entry& location, double monthly) {
  const double here = location.name == "sin" ? monthly * 1.5 : monthly;
  return Object(
      {{"location", location.name}, {"price_hourly", Amount(here / 625)}, {"price_monthly", Amount(here)}});
}

Value PriceWithTraffic(const Entry& location, double monthly) {
  Value price = Price(location, monthly);
  price.Set("included_traffic", kIncludedTraffic);
  price.Set("price_per_tb_traffic", Amount(1));
  return price;
}

Value Everywhere(Value (*price)(const Entry&, double), double monthly) {
  Value prices;
  for (const auto& [id, location] : Locations()) prices.Append(price(location, monthly));
  return prices;
}

struct Size {
  const char* name;
  int cores, memory, disk;
};

struct Family {
  const char* category;
  double price_of_a_core;
  std::vector<std::string_view> offered_in, withdrawn_in;  // Beginnings of the names of network zones.
  std::vector<Size> sizes;
};

std::vector<Family> Families() {
  // clang-format off
  return {
      {"regular_purpose", 2.5, {"us"}, {"eu"},
       {{"cpx11", 2, 2, 40}, {"cpx21", 3, 4, 80}, {"cpx31", 4, 8, 160}, {"cpx41", 8, 16, 240},
        {"cpx51", 16, 32, 360}}},
      {"cost_optimized", 2, {}, {"eu"},
       {{"cx22", 2, 4, 40}, {"cx32", 4, 8, 80}, {"cx42", 8, 16, 160}, {"cx52", 16, 32, 320}}},
      {"general_purpose", 8, {"eu", "us", "ap"}, {},
       {{"ccx13", 2, 8, 80}, {"ccx23", 4, 16, 160}, {"ccx33", 8, 32, 240}, {"ccx43", 16, 64, 360},
        {"ccx53", 32, 128, 600}, {"ccx63", 48, 192, 960}}},
      {"cost_optimized", 2.25, {"eu"}, {},
       {{"cax11", 2, 4, 40}, {"cax21", 4, 8, 80}, {"cax31", 8, 16, 160}, {"cax41", 16, 32, 320}}},
      {"cost_optimized", 2, {"eu"}, {},
       {{"cx23", 2, 4, 40}, {"cx33", 4, 8, 80}, {"cx43", 8, 16, 160}, {"cx53", 16, 32, 320}}},
      {"regular_purpose", 4, {"eu", "ap"}, {},
       {{"cpx12", 1, 2, 40}, {"cpx22", 2, 4, 80}, {"cpx32", 4, 8, 160}, {"cpx42", 8, 16, 320},
        {"cpx52", 12, 24, 480}, {"cpx62", 16, 32, 640}}}};
  // clang-format on
}

Value ServerType(const Family& family, const Size& size) {
  const std::string_view name = size.name;
  const Value deprecation =
      Object({{"announced", "2025-10-16T00:00:00Z"}, {"unavailable_after", "2026-01-01T00:00:00Z"}});
  Value type = Object({{"name", name},
                       {"description", name},
                       {"category", family.category},
                       {"cores", size.cores},
                       {"memory", size.memory},
                       {"disk", size.disk},
                       {"storage_type", "local"},
                       {"cpu_type", name.starts_with("ccx") ? "dedicated" : "shared"},
                       {"architecture", name.starts_with("cax") ? "arm" : "x86"},
                       {"deprecation", family.offered_in.empty() ? deprecation : Value()}});
  for (const auto& [id, location] : Locations()) {
    const std::string zone = location.view["network_zone"].text().substr(0, 2);
    const bool offered = std::ranges::count(family.offered_in, zone) > 0;
    if (!offered && std::ranges::count(family.withdrawn_in, zone) == 0) continue;
    const bool available = offered && !(name == "cx33" && location.name == "hel1");
    type.Member("locations")
        .Append(Object({{"id", id},
                        {"name", location.name},
                        {"available", available},
                        {"recommended", available},
                        {"deprecation", offered ? Value() : deprecation}}));
    type.Member("prices").Append(PriceWithTraffic(location, family.price_of_a_core * size.cores));
  }
  return type;
}

Value Image(std::string_view type, std::string_view architecture) {
  return Object({{"type", type},
                 {"status", "available"},
                 {"architecture", architecture},
                 {"name", {}},
                 {"description", type},
                 {"image_size", {}},
                 {"disk_size", 5},
                 {"created", "2025-08-13T00:00:00Z"},
                 {"created_from", {}},
                 {"bound_to", {}},
                 {"os_flavor", "unknown"},
                 {"os_version", {}},
                 {"rapid_deploy", false},
                 {"protection", Object({{"delete", false}})},
                 {"deprecation", {}},
                 {"deleted", {}},
                 {"labels", Object()}});
}

Value PricesOf(const Entries& types) {
  Value list;
  for (const auto& [id, type] : types)
    list.Append(Object({{"id", id}, {"name", type.name}, {"prices", type.view["prices"]}}));
  return list;
}

}  // namespace

const Entries& Locations() {
  static const Entries locations = [] {
    Entries entries;
    const auto add = [&](const char* name, const char* zone, const char* city, const char* country,
                         double latitude, double longitude) {
      Add(entries, Object({{"name", name},
                           {"description", city},
                           {"network_zone", zone},
                           {"city", city},
                           {"country", country},
                           {"latitude", latitude},
                           {"longitude", longitude}}));
    };
    add("fsn1", "eu-central", "Falkenstein", "DE", 50.5, 12.4);
    add("nbg1", "eu-central", "Nuremberg", "DE", 49.5, 11.1);
    add("hel1", "eu-central", "Helsinki", "FI", 60.2, 24.9);
    add("ash", "us-east", "Ashburn, VA", "US", 39.1, -77.5);
    add("hil", "us-west", "Hillsboro, OR", "US", 45.5, -122.9);
    add("sin", "ap-southeast", "Singapore", "SG", 1.3, 103.8);
    return entries;
  }();
  return locations;
}

const Entries& ServerTypes() {
  static const Entries types = [] {
    Entries entries;
    for (const Family& family : Families()) {
      for (const Size& size : family.sizes) Add(entries, ServerType(family, size));
    }
    return entries;
  }();
  return types;
}

const Entries& BalancerTypes() {
  static const Entries types = [] {
    Entries entries;
    const auto add = [&](const char* name, int services, int connections) {
      Add(entries, Object({{"name", name},
                           {"description", name},
                           {"max_services", services},
                           {"max_targets", services * 5},
                           {"max_connections", connections},
                           {"max_assigned_certificates", services * 2},
                           {"deprecation", {}},
                           {"prices", Everywhere(PriceWithTraffic, services)}}));
    };
    add("lb11", 5, 10000);
    add("lb21", 15, 20000);
    add("lb31", 30, 40000);
    return entries;
  }();
  return types;
}

const Entries& SystemImages() {
  static const Entries images = [] {
    Entries entries;
    for (const std::string_view name : {"debian-12", "debian-13", "ubuntu-24.04"}) {
      for (const std::string_view architecture : {"x86", "arm"}) {
        Value image = Image("system", architecture);
        image.Set("name", name);
        image.Set("description", name);
        image.Set("os_flavor", name.substr(0, name.find('-')));
        image.Set("os_version", name.substr(name.find('-') + 1));
        Add(entries, image, 101);
      }
    }
    return entries;
  }();
  return images;
}

const Value& Pricing() {
  static const Value pricing =
      Object({{"currency", "EUR"},
              {"vat_rate", "19.00"},
              {"primary_ips", Array({Object({{"type", "ipv4"}, {"prices", Everywhere(Price, 0.5)}}),
                                     Object({{"type", "ipv6"}, {"prices", Everywhere(Price, 0)}})})},
              {"floating_ips", Array()},
              {"floating_ip", Object({{"price_monthly", Amount(3)}})},
              {"image", Object({{"price_per_gb_month", Amount(0.01)}})},
              {"volume", Object({{"price_per_gb_month", Amount(0.05)}})},
              {"server_backup", Object({{"percentage", "20.00"}})},
              {"server_types", PricesOf(ServerTypes())},
              {"load_balancer_types", PricesOf(BalancerTypes())}});
  return pricing;
}

Entry Snapshot(Id id, const std::string& architecture, const Value& labels, const std::string& created) {
  Value image = Image("snapshot", architecture);
  doc::Merge(image, Object({{"id", id}, {"created", created}, {"image_size", 0.5}, {"disk_size", 40}}));
  image.Set("labels", labels);
  return {{id, "", labels, created}, image};
}

bool Refers(const Value& reference, const Record& record) {
  if (reference.is_integer()) return reference.integer() == record.id;
  const std::string& text = reference.text();
  return !text.empty() && (text == record.name || text == std::to_string(record.id));
}

const Entry& Chosen(const Entries& entries, const Value& body, std::string_view field) {
  for (const auto& [id, entry] : entries) {
    if (Refers(body[field], entry)) return entry;
  }
  throw Invalid(field, fmt::format("unknown {}", field));
}

}  // namespace slipway::fake::cloud
