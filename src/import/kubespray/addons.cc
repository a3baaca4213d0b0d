// The add-ons that the catalogue has too.
#include <array>

#include "base/address.h"
#include "base/text.h"
#include "import/kubespray/parts.h"
#include "spec/addon_options.h"

namespace slipway::imports::kubespray {
namespace {

struct Addon {
  std::string_view prefix;  // Of its variables.
  std::string_view name;
  std::string_view note;
};

constexpr auto kAddons = std::to_array<Addon>({
    {"metrics_server", "metricsServer"},
    {"cert_manager", "certManager"},
    {"ingress_nginx", "ingressNginx"},
    {"metallb", "metallb"},
    {"local_volume_provisioner", "localVolumes", "its StorageClass is called local here"},
    {"registry", "registry", "its images are named docker-registry.NAMESPACE.svc:5000/NAME here"},
});

std::optional<std::uint64_t> NumberOf(std::string_view text) {
  const Result<IpAddress> address = IpAddress::Parse(Trim(text));
  if (!address.ok() || address->is_v6()) return std::nullopt;
  std::uint64_t number = 0;
  for (const unsigned char byte : address->Bytes()) number = number << 8 | byte;
  return number;
}

// MetalLB's "192.0.2.10-192.0.2.19" as the fewest ranges with a prefix. Anything else stays as it is.
std::vector<std::string> RangesOf(const std::string& text) {
  const std::vector<std::string> ends = Split(text, '-');
  const std::optional<std::uint64_t> first = NumberOf(ends.front()), last = NumberOf(ends.back());
  if (ends.size() > 2 || !first || !last || *first > *last) return {text};
  const IpRange everything = *IpRange::Parse("0.0.0.0/0");
  std::vector<std::string> ranges;
  for (std::uint64_t at = *first; at <= *last;) {
    int prefix = 0;
    const auto size = [&] { return std::uint64_t{1} << (32 - prefix); };
    while (at % size() != 0 || at + size() - 1 > *last) ++prefix;
    ranges.push_back(IpRange::Around(*everything.At(at), prefix).ToString());
    at += size();
  }
  return ranges;
}

void MapMetalLb(const Mapper& control) {
  constexpr std::string_view kKey = "addons.metallb.addresses";
  const auto add = [&](const Variable& ranges) {
    for (const Variable& range : ranges.parts()) {
      if (!range.usable()) continue;
      for (const std::string& part : RangesOf(range.text())) control.Append(range, kKey, part);
    }
  };
  // Before Kubespray 2.22.
  if (const Variable protocol = control.Get("metallb_protocol");
      protocol.empty() || protocol.text() == "layer2")
    add(control.Get("metallb_ip_range"));

  const Variable config = control.Get("metallb_config");
  for (const Variable& name : config["layer2"].parts()) {
    const Variable pool = config["address_pools"][name.text()];
    const Variable automatic = pool["auto_assign"];
    if (!pool.given()) continue;
    if (!automatic.empty() && !automatic.on()) {
      control.Unsupported(
          pool, "any Service may get an address of addons.metallb.addresses; give this pool as manifests");
      continue;
    }
    add(pool["ip_range"]);
    control.Used(name, kKey);
    control.Used(automatic, kKey);
  }
}

void MapLocalVolumes(const Mapper& control) {
  const std::vector<Variable> classes = control.Get("local_volume_provisioner_storage_classes").parts();
  const Variable folder =
      classes.empty() ? control.Get("local_volume_provisioner_base_dir") : classes[0]["host_dir"];
  if (!folder.text().empty()) control.Set(folder, "addons.localVolumes.folder", folder.text());
}

void MapLocalDns(const Mapper& control) {
  const Variable enabled = control.Get("enable_nodelocaldns");
  if (!enabled.on()) return;
  control.Set(enabled, "addons.nodeLocalDns.enabled", true);
  const Result<IpAddress> dns = IpAddress::Parse(control.Current("network.dnsAddress").text());
  if (control.Current("network.plugin") == "cilium" && dns.ok())
    control.Fill("kubelet.clusterDns", spec::LocalDnsAddress(dns->family()),
                 "Cilium would route past the DNS cache");
}

}  // namespace

void MapAddons(const Mapper& control) {
  MapLocalDns(control);
  for (const Addon& addon : kAddons) {
    const Variable enabled = control.Get(fmt::format("{}_enabled", addon.prefix));
    if (!enabled.on()) continue;
    const std::string key = fmt::format("addons.{}", addon.name);
    control.Set(enabled, key + ".enabled", true, std::string(addon.note));
    control.Copy(control.Get(fmt::format("{}_namespace", addon.prefix)), key + ".namespace");
    if (addon.name == "metallb") MapMetalLb(control);
    if (addon.name == "localVolumes") MapLocalVolumes(control);
    if (addon.name == "certManager") control.Fill(key + ".acme.enabled", false, "Kubespray makes no issuers");
    if (addon.name == "metricsServer")
      control.Field(control.Get("metrics_server_replicas"), key + ".values", "replicas");
  }
}

}  // namespace slipway::imports::kubespray
