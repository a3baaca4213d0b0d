#include "import/component_settings.h"

#include "base/text.h"
#include "import/components.h"
#include "import/secrecy.h"
#include "spec/catalog.h"
#include "spec/settings.h"

namespace slipway::imports {
namespace {

using Shape = spec::Type::Shape;

// Go takes more spellings of a flag's truth than the cluster file does.
std::string InSpellingOf(const spec::Declaration& setting, std::string_view text) {
  if (setting.type.item == spec::Type::Item::kBool) {
    if (text == "1" || Lower(text) == "t") return "true";
    if (text == "0" || Lower(text) == "f") return "false";
  }
  const spec::Unit unit = setting.feeds.unit;
  if (unit == spec::Unit::kAsWritten || !ParseInteger(text)) return std::string(text);
  return fmt::format("{}{}", text,
                     unit == spec::Unit::kMilliseconds ? "ms"
                     : unit == spec::Unit::kSeconds    ? "s"
                                                       : "Mi");
}

// One address in the service range is that of the cluster's own DNS Service.
bool IsDnsService(const Conversion& conversion, std::string_view text) {
  const doc::Value& given = conversion.Get(spec::kNetworkServices.path);
  const auto services = IpRange::Parse(given.list().empty() ? given.text() : given.list().front().text());
  const auto address = IpAddress::Parse(text);
  return services.ok() && address.ok() && services->Contains(*address);
}

void MapKubeletGates(const ComponentInput& input, std::string_view text) {
  for (const std::string& gate : CommaItems(text)) {
    const std::vector<std::string> sides = Split(gate, '=');
    const doc::Value& shared = input.conversion.Get(spec::kKubernetesFeatureGates.path)[sides.front()];
    MapText(input.conversion, input.source,
            input.KeyOf(TextOf(shared) == sides.back() ? spec::kKubernetesFeatureGates
                                                       : spec::kKubeletFeatureGates),
            gate);
  }
}

}  // namespace

std::vector<std::string> CommaItems(std::string_view text) {
  std::vector<std::string> items;
  for (const std::string& piece : Split(text, ',')) {
    if (!Trim(piece).empty()) items.emplace_back(Trim(piece));
  }
  return items;
}

bool IsSetBySlipway(const spec::Owned& owned) {
  return owned.setting.empty() || Contains(owned.setting, '[');
}

std::string ReasonOfOwned(const spec::Owned& owned) {
  if (!owned.setting.empty()) return fmt::format("Slipway sets it from {}", owned.setting);
  return fmt::format("{}{}", owned.reason.starts_with("Slipway") ? "" : "Slipway sets it: ", owned.reason);
}

bool IsWildcardAddress(std::string_view text) {
  const auto server = HostPort::Parse(text, 1);
  const auto address = IpAddress::Parse(server.ok() ? server->host : "");
  return text.starts_with(':') || (address.ok() && address->IsUnspecified());
}

void MapText(Conversion& conversion, const Source& source, std::string_view key, std::string_view text) {
  const spec::Declaration& setting = *spec::FindSetting(key);
  const std::vector<std::string> items = CommaItems(text);
  if (items.empty()) {
    conversion.Obsolete(source, "it is not set");
  } else if (text.size() > kMaxValueBytes) {
    conversion.Unsupported(source, std::string(kTooLong));
  } else if (HoldsSecret(text)) {
    conversion.Unsupported(source, std::string(kHoldsSecret));
  } else if (setting.type.shape == Shape::kOne) {
    conversion.Map(source, key, InSpellingOf(setting, text));
  } else if (setting.type.shape == Shape::kList && !setting.unordered) {
    conversion.Map(source, key, items);
  } else {
    for (const std::string& item : items) {
      if (setting.type.shape == Shape::kList) {
        conversion.MapItem(source, key, item);
        continue;
      }
      // A threshold of eviction has a '<'. An API that is only named is turned on.
      const size_t sign = item.find_first_of("=<");
      const std::string_view unsaid = setting.type.item == spec::Type::Item::kBool ? "true" : "";
      conversion.Map(
          source, spec::JoinKey(key, Trim(item.substr(0, sign))),
          InSpellingOf(setting,
                       sign == std::string::npos ? unsaid : Trim(std::string_view(item).substr(sign + 1))));
    }
  }
}

doc::Value GapForFile(std::string_view path) {
  return doc::Object({{"file", Gap(fmt::format("the path of your copy of {}", path))}});
}

std::string ComponentInput::KeyOf(const spec::Declaration& setting) const {
  if (!pool.empty() && setting.scope != spec::Scope::kCluster) return spec::PoolKey(setting, pool);
  if (&setting == &spec::kPoolLabels) return std::string(spec::kNodesLabels.path);
  return std::string(&setting == &spec::kPoolTaints ? spec::kNodesTaints.path : setting.path);
}

const spec::Declaration* ComponentInput::CatchAll(Shape shape) const {
  for (const spec::Declaration* setting : spec::AllSettings()) {
    const spec::Feeds& feeds = setting->feeds;
    if (feeds.component == component && feeds.flag.empty() && feeds.field.empty() &&
        setting->type.shape == shape)
      return setting;
  }
  return nullptr;
}

void ComponentInput::MapSetting(const spec::Declaration& setting, std::string_view text) const {
  if (&setting == &spec::kKubernetesFeatureGates && component == "kubelet" && !CommaItems(text).empty()) {
    MapKubeletGates(*this, text);
  } else if (&setting == &spec::kKubeletClusterDns && IsDnsService(conversion, text)) {
    conversion.Map(source, spec::kNetworkDnsAddress.path, text);
  } else if (&setting == &spec::kKubeletResolvConf &&
             (text == "/etc/resolv.conf" || text == "/run/systemd/resolve/resolv.conf")) {
    conversion.Obsolete(source, "Slipway chooses the resolver's file on each host");
  } else if (&setting == &spec::kKubeletResolvConf) {
    conversion.Map(source, KeyOf(setting), text, "Each host must have this file.");
  } else {
    MapText(conversion, source, KeyOf(setting), text);
  }
}

bool ComponentInput::ReportOtherRuntime(std::string_view name, std::string_view value) const {
  if ((name == "cgroup-driver" || name == "cgroupDriver") && value != "systemd") {
    conversion.Unsupported(source, "the cgroup driver is always systemd");
  } else if ((name == "container-runtime-endpoint" || name == "containerRuntimeEndpoint") &&
             !value.ends_with("containerd.sock")) {
    conversion.Unsupported(source, "the container runtime is always containerd");
  } else {
    return false;
  }
  return true;
}

}  // namespace slipway::imports
