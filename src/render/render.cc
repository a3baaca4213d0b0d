#include "render/render.h"

#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "render/components.h"
#include "render/objects.h"

namespace slipway::render {
namespace {

enum class On { kAll, kEtcdHosts, kControlHosts, kNodes };

struct Row {
  std::string_view name;
  On hosts;
  void (*describe)(Builder&);
};

constexpr std::array kComponents{
    Row{model::kBase, On::kAll, DescribeBase},
    Row{model::kEtcd, On::kEtcdHosts, DescribeEtcd},
    Row{model::kApiServer, On::kControlHosts, DescribeApiServer},
    Row{model::kApiProxy, On::kNodes, DescribeApiProxy},
    Row{model::kControllerManager, On::kControlHosts, DescribeControllerManager},
    Row{model::kScheduler, On::kControlHosts, DescribeScheduler},
    Row{model::kCni, On::kNodes, DescribeCni},
    Row{model::kContainerd, On::kNodes, DescribeContainerd},
    Row{model::kPodNetwork, On::kNodes, DescribePodNetwork},
    Row{model::kKubelet, On::kNodes, DescribeKubelet},
    Row{model::kKubeProxy, On::kNodes, DescribeKubeProxy},
};

bool Runs(const model::Host& host, On hosts) {
  return hosts == On::kAll || (hosts == On::kNodes && host.is_node()) ||
         (hosts == On::kEtcdHosts && host.Has(model::Role::kEtcd)) ||
         (hosts == On::kControlHosts && host.Has(model::Role::kControlPlane));
}

model::DesiredHost RenderHost(const Cluster& cluster, const spec::Pool& pool, const spec::Host& listed) {
  const model::Host& host = cluster.layout.hosts.at(listed.name);
  model::DesiredHost desired{.host = host};
  for (const Row& row : kComponents) {
    if (!Runs(host, row.hosts)) continue;
    Builder builder(cluster, host, row.name);
    row.describe(builder);
    desired.components.push_back(builder.Finish());
  }
  if (!host.is_node()) return desired;
  // The first to be inserted wins.
  desired.labels = listed.labels;
  desired.labels.insert(pool.labels.begin(), pool.labels.end());
  if (host.Has(model::Role::kControlPlane)) desired.labels["node-role.kubernetes.io/control-plane"] = "";
  if (host.Has(model::Role::kWorker)) desired.labels["node-role.kubernetes.io/worker"] = "";
  desired.taints = NodeTaints(cluster, host);
  return desired;
}

}  // namespace

model::Desired Render(const spec::Spec& spec, const Layout& layout) {
  const Cluster cluster(spec, layout);
  model::Desired desired{.name = spec.Get(spec::kName),
                         .id = spec.Get(spec::kId),
                         .file = spec.text(),
                         .fixed = spec::FixedSettings(spec),
                         .catalog = layout.catalog,
                         .api_port = spec.Get(spec::kApiServerPort),
                         .direct_routing = spec.Get(spec::kNetworkRouting) == "direct",
                         .nftables = spec.Get(spec::kKubeProxyMode) == "nftables",
                         .drain_timeout = 5min,
                         .objects = DescribeObjects(cluster)};
  for (const spec::Declaration* setting : spec::AllSettings()) {
    if (setting->impact != model::Impact::kNewHostsOnly) continue;
    desired.for_new_hosts.emplace(setting->path, doc::ToJson(spec.Effective(*setting)));
  }
  for (const spec::Pool& pool : spec.pools()) {
    for (const spec::Host& host : pool.hosts) desired.hosts[host.name] = RenderHost(cluster, pool, host);
  }
  return desired;
}

std::map<std::string, std::string> RenderedFiles(const model::Desired& desired) {
  std::map<std::string, std::string> files;
  for (const auto& [name, host] : desired.hosts) {
    for (const model::Component& component : host.components) {
      for (const model::File& file : component.files) files["hosts/" + name + file.path] = file.Display();
    }
  }
  for (const model::Object& object : desired.objects) {
    const std::string name = Lower(object.body["kind"].text()) + "-" + object.body["metadata"]["name"].text();
    files["addons/" + name + ".yaml"] = doc::ToYaml(object.body);
  }
  return files;
}

}  // namespace slipway::render
