// What may differ from pool to pool: the kubelet, taints, the kernel and containerd.
#include <array>
#include <functional>

#include "base/text.h"
#include "import/kubespray/parts.h"

namespace slipway::imports::kubespray {
namespace {

constexpr auto kSettings = std::to_array<PlainRow>({
    {"kubelet_max_pods", "kubelet.maxPods"},
    {"kube_resolv_conf", "kubelet.resolvConf", "/etc/resolv.conf"},
    {"kube_log_level", "kubelet.extraArgs.v", "0"},
    {"containerd_debug_level", "containerd.logLevel"},
});
constexpr auto kKubeletFields = std::to_array<PlainRow>({
    {"kube_read_only_port", "readOnlyPort", "0"},
    {"kubelet_cpu_manager_policy", "cpuManagerPolicy", "none"},
    {"kubelet_event_record_qps", "eventRecordQPS", "50"},
    {"kubelet_fail_cgroup_v1", "failCgroupV1"},
    {"kubelet_flexvolumes_plugins_dir", "volumePluginDir"},
    {"kubelet_image_gc_high_threshold", "imageGCHighThresholdPercent"},
    {"kubelet_image_gc_low_threshold", "imageGCLowThresholdPercent"},
    {"kubelet_logfiles_max_nr", "containerLogMaxFiles", "5"},
    {"kubelet_logfiles_max_size", "containerLogMaxSize", "10Mi"},
    {"kubelet_make_iptables_util_chains", "makeIPTablesUtilChains", "true"},
    {"kubelet_pod_pids_limit", "podPidsLimit", "-1"},
    {"kubelet_seccomp_default", "seccompDefault", "false"},
    {"kubelet_shutdown_grace_period", "shutdownGracePeriod"},
    {"kubelet_shutdown_grace_period_critical_pods", "shutdownGracePeriodCriticalPods"},
    {"kubelet_status_update_frequency", "nodeStatusUpdateFrequency", "10s"},
    {"kubelet_streaming_connection_idle_timeout", "streamingConnectionIdleTimeout"},
    {"kubelet_topology_manager_policy", "topologyManagerPolicy", "none"},
    {"kubelet_topology_manager_scope", "topologyManagerScope", "container"},
});
constexpr auto kVersions = std::to_array<PlainRow>({
    {"containerd_version", "containerd.version"},
    {"runc_version", "containerd.runcVersion"},
});

// Settings that go to the cluster if all nodes agree on these variables, and else to each pool.
struct Topic {
  std::string variables;
  std::function<void(const Mapper&)> map;
};

// `owner` is "kube" or "system".
Topic Reserved(const std::string& owner) {
  const auto name_of = [=](std::string resource) {
    std::ranges::replace(resource, '-', '_');
    return fmt::format("{}_{}_reserved", owner, resource);
  };
  const std::vector<std::string> resources = Words("cpu memory ephemeral-storage pid");
  std::string variables = owner + "_reserved";
  for (const std::string& resource : resources) variables += " " + name_of(resource);
  return {variables, [=](const Mapper& nodes) {
            const std::string key = fmt::format("kubelet.{}Reserved", owner);
            const Variable enforced = nodes.Get(owner + "_reserved");
            if (enforced.on()) nodes.Used(enforced, key, "the amounts are held back, but get no cgroup");
            for (const std::string& resource : resources) {
              const Variable amount = nodes.Get(name_of(resource));
              // Where another pool has more, this one should not end up with nothing.
              if (!amount.text().empty() && (amount.given() || enforced.on() || !nodes.pool().empty()))
                nodes.Set(amount, key + "." + resource, amount.text());
            }
          }};
}

void MapTexts(const Mapper& nodes, std::string_view name, std::string_view key) {
  const Variable map = nodes.Get(name);
  if (map.value.kind != Input::Kind::kMap) return;
  for (const Variable& member : map.parts()) {
    if (member.usable()) nodes.Set(member, fmt::format("{}.{}", key, member.value.name), member.text());
  }
}

void MapTaints(const Mapper& nodes) {
  for (const Variable& taint : nodes.Get("node_taints").parts()) {
    std::string text = taint.text();
    if (const size_t no_value = text.find("=:"); no_value != std::string::npos) text.erase(no_value, 1);
    if (!text.empty()) nodes.Append(taint, nodes.pool().empty() ? "nodes.taints" : "taints", text);
  }
}

void MapSysctls(const Mapper& nodes) {
  for (const Variable& sysctl : nodes.Get("additional_sysctl").parts()) {
    if (sysctl["name"].usable() && sysctl["value"].usable())
      nodes.Set(sysctl, "os.sysctls." + sysctl["name"].text(), sysctl["value"].text());
  }
}

void MapSwap(const Mapper& nodes) {
  const Variable refused = nodes.Get("kubelet_fail_swap_on");
  if (!refused.usable()) return;
  if (refused.on()) return nodes.Obsolete(refused, "the kubelet tolerates swap here, and gives none to pods");
  const Variable behavior = nodes.Get("kubelet_swap_behavior");
  if (!behavior.known()) return;
  nodes.Set(refused, "kubelet.config.memorySwap", doc::Object({{"swapBehavior", behavior.text()}}));
  nodes.Used(behavior, "kubelet.config.memorySwap");
}

// The kubelet refuses a limit above 1 while it pulls one image at a time.
void MapParallelPulls(const Mapper& nodes) {
  const Variable pulls = nodes.Get("kubelet_max_parallel_image_pulls");
  nodes.Field(pulls, "kubelet.config", "maxParallelImagePulls");
  if (ParseInteger(pulls.text()).value_or(1) > 1)
    nodes.Set(pulls, "kubelet.config.serializeImagePulls", false);
}

void MapCpuManagerOptions(const Mapper& nodes) {
  const Variable options = nodes.Get("kubelet_cpu_manager_policy_options");
  doc::Value texts;
  for (const Variable& option : options.parts()) texts.Set(option.value.name, Lower(option.text()));
  if (options.usable() && options.value.kind == Input::Kind::kMap)
    nodes.Set(options, "kubelet.config.cpuManagerPolicyOptions", texts);
}

void MapCustomFlags(const Mapper& nodes, std::string_view name) {
  for (const Variable& item : nodes.Get(name).parts()) {
    const std::string text(Trim(item.text()));
    if (!text.starts_with("--") || text.find(" -") != std::string::npos) continue;
    const size_t end = text.find_first_of("= ");
    std::string value = end == std::string::npos ? "true" : text.substr(end + 1);
    std::erase_if(value, [](char character) { return character == '"' || character == '\''; });
    nodes.FlagText(item, "kubelet", text.substr(2, end - 2), value);
  }
}

std::vector<Topic> Topics() {
  std::vector<Topic> topics{
      Reserved("kube"),
      Reserved("system"),
      {"eviction_hard",
       [](const Mapper& nodes) { MapTexts(nodes, "eviction_hard", "kubelet.evictionHard"); }},
      {"kubelet_feature_gates",
       [](const Mapper& nodes) {
         MapFeatureGates(nodes, nodes.Get("kubelet_feature_gates"), "kubelet.featureGates");
       }},
      {"node_taints", MapTaints},
      {"additional_sysctl", MapSysctls},
      {"kubelet_fail_swap_on kubelet_swap_behavior", MapSwap},
      {"kubelet_max_parallel_image_pulls", MapParallelPulls},
      {"kubelet_cpu_manager_policy_options", MapCpuManagerOptions},
      {std::string(kMirrorVariables), MapMirrors},
      {std::string(kCredentialVariables), MapCredentials},
      {std::string(kProxyVariables), MapProxy},
  };
  for (const PlainRow& row : kSettings)
    topics.push_back({std::string(row.variable), [&row](const Mapper& nodes) { nodes.CopyRows({&row, 1}); }});
  for (const PlainRow& row : kKubeletFields) {
    topics.push_back({std::string(row.variable),
                      [&row](const Mapper& nodes) { nodes.FieldRows({&row, 1}, "kubelet.config"); }});
  }
  // These come last, and so win, as they do in Kubespray.
  topics.push_back({"kubelet_config_extra_args", [](const Mapper& nodes) {
                      nodes.Config(nodes.Get("kubelet_config_extra_args"), "kubelet");
                    }});
  topics.push_back(
      {"kubelet_custom_flags", [](const Mapper& nodes) { MapCustomFlags(nodes, "kubelet_custom_flags"); }});
  return topics;
}

bool AllAgree(const Mapper& nodes, const std::vector<Pool>& pools, const Topic& topic) {
  std::set<std::string> seen;
  for (const Pool& pool : pools) {
    if (!pool.is_node()) continue;
    std::string values;
    for (const std::string& name : Words(topic.variables))
      values += Fingerprint(nodes.ledger().Peek(name, *pool.hosts[0]).value);
    seen.insert(std::move(values));
  }
  return seen.size() == 1;
}

}  // namespace

std::vector<std::string> NodeVariables() {
  std::string names = "kubelet_node_config_extra_args kubelet_node_custom_flags";
  for (const Topic& topic : Topics()) names += " " + topic.variables;
  return Words(names);
}

void MapNodes(const Mapper& nodes, const std::vector<Pool>& pools) {
  nodes.CopyRows(kVersions);
  for (const Topic& topic : Topics()) {
    if (AllAgree(nodes, pools, topic)) {
      topic.map(nodes);
      continue;
    }
    for (const Pool& pool : pools) {
      if (pool.is_node()) topic.map(nodes.For(pool.hosts, pool.name));
    }
  }
  // Older releases have these two for workers alone.
  for (const Pool& pool : pools) {
    if (!pool.Has("worker")) continue;
    const Mapper workers = nodes.For(pool.hosts, pool.name);
    workers.Config(workers.Get("kubelet_node_config_extra_args"), "kubelet");
    MapCustomFlags(workers, "kubelet_node_custom_flags");
  }
}

}  // namespace slipway::imports::kubespray
