// The fields of the config files of the kubelet, kube-proxy and the scheduler.
#include <array>

#include "base/text.h"
#include "doc/json.h"
#include "import/component_settings.h"
#include "import/components.h"
#include "import/input_keys.h"
#include "spec/catalog.h"
#include "spec/settings.h"

namespace slipway::imports {
namespace {

using Shape = spec::Type::Shape;

// kubeadm writes a zero for each field that is not set. Only in these does a zero say something.
constexpr std::array kZeroCounts{"eventRecordQPS",
                                 "registryPullQPS",
                                 "kubeAPIQPS",
                                 "oomScoreAdj",
                                 "nodeStatusMaxImages",
                                 "imageGCLowThresholdPercent",
                                 "imageGCHighThresholdPercent",
                                 "conntrack.maxPerCore",
                                 "conntrack.min",
                                 "conntrack.tcpCloseWaitTimeout",
                                 "conntrack.tcpEstablishedTimeout",
                                 "iptables.masqueradeBit",
                                 "iptables.localhostNodePorts",
                                 "nftables.masqueradeBit"};

// Fields with the values that they have under Slipway anyway.
constexpr auto kUsual = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"authentication.anonymous.enabled", "false"},
    {"authentication.webhook.enabled", "true"},
    {"authorization.mode", "Webhook"},
    {"failSwapOn", "false"},
    {"memorySwap.swapBehavior", "NoSwap"},
    {"logging.format", "text"},
    {"metricsBindAddress", "127.0.0.1:10249"},
    {"enableProfiling", "false"},
    {"leaderElection.leaderElect", "true"},
});

class ConfigMapper {
 public:
  ConfigMapper(Conversion& conversion, std::string_view component, std::string_view pool)
      : conversion_(conversion), component_(component), pool_(pool), owners_(spec::SharedFields(component)) {
    std::ranges::move(spec::OwnedFields(component), std::back_inserter(owners_));
    // The setting has one period for all signals, so the field stays a field.
    std::erase_if(owners_, [](const spec::Owned& owned) { return owned.name == "evictionSoftGracePeriod"; });
  }

  void MapMembers(const InputKey& map, const std::vector<std::string>& above) {
    for (const InputKey& member : map.Children()) {
      std::vector<std::string> path = above;
      path.push_back(member.input().name);
      MapField(member, path);
    }
  }

 private:
  ComponentInput For(const InputKey& field) const { return {conversion_, field.source(), component_, pool_}; }

  void MapField(const InputKey& field, const std::vector<std::string>& path) {
    const std::string name = Join(path, ".");
    const auto owned = std::ranges::find(owners_, name, &spec::Owned::name);
    const bool has_parts = !field.input().children.empty();
    const bool is_map = field.input().kind == Input::Kind::kMap && has_parts;
    if (name == "mode" && component_ == "kube-proxy" && !has_parts && !field.IsOpaque() &&
        field.Text().empty()) {
      conversion_.Map(field.source(), spec::kKubeProxyMode.path, "iptables", "kube-proxy's own default.");
    } else if (name == "resolvConf" && field.Value() == doc::Value("")) {
      conversion_.Unsupported(field.source(), "pods always get the host's upstream resolvers");
    } else if (name == "apiVersion" || name == "kind") {
      ReportRest(conversion_, field, KeyStatus::kObsolete, "it names the format of the file");
    } else if (is_map && owned == owners_.end()) {
      MapMembers(field, path);
    } else if ((!has_parts && ReportIfUnset(conversion_, field)) ||
               (!is_map && ReportNeedless(field, name))) {
      return;
    } else if (owned != owners_.end()) {
      MapOwned(field, *owned);
    } else {
      PassOn(field, path);
    }
  }

  bool IsZero(const InputKey& field, const std::string& name) const {
    if (Contains(kZeroCounts, name)) return false;
    const std::string text = field.Text();
    return text == "0" || text == "0s" || (text == "false" && component_ == "kube-proxy");
  }

  bool ReportNeedless(const InputKey& field, const std::string& name) {
    const std::string text = TextOf(field.input().scalar);
    const Source& source = field.source();
    if (IsZero(field, name)) {
      conversion_.Obsolete(source, "it is not set");
    } else if (Contains(kUsual, std::pair<std::string_view, std::string_view>(name, text))) {
      conversion_.Obsolete(source, std::string(kSetAlike));
    } else if (name == "staticPodPath" || name == "volumePluginDir") {
      conversion_.Obsolete(source, std::string(kOwnPaths));
    } else if (name == "address" || name == "bindAddress" ||
               (name == "metricsBindAddress" && !IsWildcardAddress(text))) {
      conversion_.Obsolete(source, std::string(kOwnListeners));
    } else if (name.starts_with("winkernel.")) {
      conversion_.Obsolete(source, "it is for Windows");
    } else if (name.starts_with("ipvs.")) {
      conversion_.Obsolete(source, "it is for the mode ipvs, which Slipway does not run");
    } else if (name == "kubeReservedCgroup" || name == "kubeletCgroups" ||
               (name == "enforceNodeAllocatable" &&
                doc::ToJson(field.Value()).find("kube-reserved") != std::string::npos)) {
      conversion_.Unsupported(source, std::string(kOwnCgroups));
    } else if (name == "providerID") {
      conversion_.Unsupported(source, std::string(kOfOneHost));
    } else {
      return For(field).ReportOtherRuntime(name, text);
    }
    return true;
  }

  void MapOwned(const InputKey& field, const spec::Owned& owned) {
    if (IsSetBySlipway(owned))
      return ReportRest(conversion_, field, KeyStatus::kObsolete, ReasonOfOwned(owned));
    const spec::Declaration& setting = *spec::FindSetting(owned.setting);
    if (field.input().kind == Input::Kind::kMap && setting.type.shape == Shape::kMap) {
      for (const InputKey& member : field.Children()) {
        if (ReportIfUnset(conversion_, member)) continue;
        const bool is_flag = member.input().scalar.is_bool();
        For(member).MapSetting(
            setting, member.input().name + "=" + (is_flag ? TextOf(member.input().scalar) : member.Text()));
      }
    } else if (&setting == &spec::kPoolTaints && field.Value().is_list()) {
      for (const InputKey& taint : field.Children()) {
        For(field).MapSetting(
            setting,
            spec::Taint{taint["key"].Text(), taint["value"].Text(), taint["effect"].Text()}.ToString());
      }
    } else if (!ReportIfUnset(conversion_, field)) {
      For(field).MapSetting(setting, field.Text());
    }
  }

  void PassOn(const InputKey& field, const std::vector<std::string>& path) {
    const std::string config = For(field).KeyOf(*For(field).CatchAll(Shape::kMap));
    doc::Value value = field.Value();
    if (value.is_null()) {
      conversion_.Unsupported(field.source(), "it has a template in it, which is never evaluated");
    } else if (doc::ToJson(value).find("File\":") != std::string::npos) {
      conversion_.Unsupported(
          field.source(),
          fmt::format("it names a file on the old host; put that in os.files, and the field in {}", config));
    } else {
      for (size_t i = path.size(); i > 1; --i) value = doc::Object({{path[i - 1], value}});
      conversion_.Map(field.source(), spec::JoinKey(config, path.front()), std::move(value));
    }
  }

  Conversion& conversion_;
  std::string_view component_;
  std::string_view pool_;
  std::vector<spec::Owned> owners_;
};

}  // namespace

void MapConfig(Conversion& conversion, const Input& config, const std::string& prefix,
               std::string_view component, std::string_view pool) {
  const InputKey whole(config, prefix.ends_with('.') ? prefix.substr(0, prefix.size() - 1) : prefix);
  if (config.kind == Input::Kind::kMap && !config.children.empty()) {
    ConfigMapper(conversion, component, pool).MapMembers(whole, {});
  } else if (!ReportIfUnset(conversion, whole)) {
    conversion.Unsupported(whole.source(), "it is not a map of fields");
  }
}

}  // namespace slipway::imports
