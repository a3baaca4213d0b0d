#include "sim/kubernetes.h"

#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "model/daemon_config.h"
#include "model/desired.h"
#include "model/paths.h"
#include "sim/etcd.h"
#include "sim/helm.h"
#include "sim/invariants.h"

namespace slipway::sim {
namespace {

using doc::Object;

constexpr std::string_view kNodesPath = "/api/v1/nodes";
constexpr std::string_view kNotReadyTaint = "node.kubernetes.io/not-ready";

void Store(EtcdCluster& storage, const std::string& path, doc::Value object) {
  object.Member("metadata").Set("resourceVersion", std::to_string(++storage.revision));
  storage.objects[path] = std::move(object);
}

bool IsReady(const doc::Value& node) {
  const doc::Value::List& conditions = node["status"]["conditions"].list();
  return !conditions.empty() && conditions[0]["status"].text() == "True";
}

// A controller keeps a taint of its own in step with the condition.
void SetReady(EtcdCluster& storage, const std::string& path, doc::Value node, bool ready, Duration now) {
  const doc::Value::List& before = node["status"]["conditions"].list();
  const std::string since = !before.empty() && IsReady(node) == ready ? before[0]["lastTransitionTime"].text()
                                                                      : FormatTime(now / 1s);
  const doc::Value condition = Object({{"type", "Ready"},
                                       {"status", ready ? "True" : "False"},
                                       {"lastTransitionTime", since},
                                       {"message", ready ? "" : "the runtime is down"}});
  node.Member("status").Set("conditions", doc::Array({condition}));
  doc::Value::List taints = node["spec"]["taints"].list();
  std::erase_if(taints, [](const doc::Value& taint) { return taint["key"].text() == kNotReadyTaint; });
  if (!ready) taints.push_back(Object({{"key", kNotReadyTaint}, {"effect", "NoSchedule"}}));
  node.Member("spec").Set("taints", taints);
  Store(storage, path, std::move(node));
}

// Whether a client with that certificate gets through the host's proxy to one of `servers`.
bool ReachesApi(const World& world, const Host& host, std::string_view component, std::string_view leaf,
                const std::vector<const Host*>& servers) {
  if (!world.Listening(host, model::kApiProxy)) return false;
  return std::ranges::any_of(servers, [&](const Host* server) {
    return !server->Running(model::kApiServer)->is_kubeadms && world.Proxies(host, *server) &&
           TrustEachOther(world, host, component, leaf, *server);
  });
}

bool IsSecret(const std::string& path) { return path.find("/secrets/") != std::string::npos; }

std::string WritingKey(const Process& server) {
  const std::string& config = server.FileAt("encryption-provider-config");
  // One that came from kubeadm is in JSON.
  const size_t start = std::min(config.find("{name: "), config.find("{\"name\":"));
  return config.substr(start, config.find('}', start) - start);
}

bool ReadsAllSecrets(const Process& server, const EtcdCluster& storage) {
  return std::ranges::all_of(storage.sealed, [&](const auto& secret) {
    return server.FileAt("encryption-provider-config").find(secret.second) != std::string::npos;
  });
}

bool IsPod(const std::string& path) { return path.find("/pods/") != std::string::npos; }

void EndEvictedPods(const World& world, EtcdCluster& storage) {
  std::erase_if(storage.objects, [&](const auto& entry) {
    if (!IsPod(entry.first) || entry.second["metadata"]["deletionTimestamp"].is_null()) return false;
    const auto host = world.hosts.find(entry.second["spec"]["nodeName"].text());
    return host != world.hosts.end() && host->second.Running(model::kKubelet) != nullptr;
  });
}

void RunKubelet(const World& world, Host& host, EtcdCluster& storage,
                const std::vector<const Host*>& servers) {
  const std::string path = model::In(kNodesPath, host.name);
  const auto node = storage.objects.find(path);
  const bool ready = host.Running(model::kKubelet) != nullptr && host.Running(model::kContainerd) != nullptr;
  if (node != storage.objects.end() && ready) host.registered_kubelet = host.Running(model::kKubelet)->id;
  if (node != storage.objects.end() && IsReady(node->second) == ready) return;
  const bool reports = world.Listening(host, model::kKubelet) &&
                       (host.Running(model::kKubelet)->is_kubeadms ||
                        ReachesApi(world, host, model::kKubelet, "kubelet-client", servers));
  if (node != storage.objects.end()) {
    if (reports || !ready) SetReady(storage, path, node->second, ready, world.now);
  } else if (reports && host.registered_kubelet != host.Running(model::kKubelet)->id) {
    const doc::Value config = *doc::ParseYaml(host.disk.Text("/etc/slipway/kubelet/config.d/taints.conf"));
    const doc::Value labels = Object({{"kubernetes.io/hostname", host.name}});
    SetReady(storage, path,
             Object({{"metadata", Object({{"name", host.name}, {"labels", labels}})},
                     {"spec", Object({{"taints", config["registerWithTaints"]}})}}),
             false, world.now);
  }
}

void RunPodNetwork(const World& world, Host& host, const EtcdCluster& storage,
                   const std::vector<const Host*>& servers) {
  if (world.Listening(host, model::kPodNetwork) && !host.disk.Has(model::kNetworkReadyFile) &&
      storage.objects.contains("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/slipway-network") &&
      ReachesApi(world, host, model::kPodNetwork, "network", servers)) {
    host.disk.Write(std::string(model::kNetworkReadyFile), "");
  }
}

bool CanRun(const doc::Value& pod, const Host& host, const doc::Value& node) {
  const auto tolerated = [&](const doc::Value& taint) {
    return std::ranges::any_of(pod["tolerations"].list(), [&](const doc::Value& toleration) {
      return toleration["key"] == taint["key"];
    });
  };
  return IsReady(node) && host.Running(model::kKubeProxy) != nullptr &&
         host.disk.Has(model::In(model::kContainerdDataFolder, "coredns")) &&
         (pod["nodeSelector"].is_null() || doc::Includes(node["metadata"]["labels"], pod["nodeSelector"])) &&
         std::ranges::all_of(node["spec"]["taints"].list(), tolerated);
}

void RunDns(const World& world, EtcdCluster& storage) {
  const auto deployment = storage.objects.find(std::string(model::kDnsDeploymentPath));
  if (deployment == storage.objects.end()) return;
  bool managed = false;
  bool scheduled = false;
  int pods = 0;
  for (const auto& [name, host] : world.hosts) {
    managed |= host.Running(model::kControllerManager) != nullptr;
    scheduled |= host.Running(model::kScheduler) != nullptr;
    const auto node = storage.objects.find(model::In(kNodesPath, name));
    if (node != storage.objects.end() &&
        CanRun(deployment->second["spec"]["template"]["spec"], host, node->second)) {
      ++pods;
    }
  }
  if (managed && scheduled) deployment->second.Member("status").Set("availableReplicas", pods);
}

// A controller manager leads only some time after it has started.
void PublishCa(const World& world, EtcdCluster& storage) {
  for (const auto& [name, host] : world.hosts) {
    const Process* manager = host.Running(model::kControllerManager);
    if (manager == nullptr) continue;
    if (world.now < manager->started + 15s) return;
    storage.objects[std::string(kPublishedCaPath)] =
        Object({{"data", Object({{"ca.crt", manager->FileAt("root-ca-file")}})}});
    return;
  }
}

model::Http::Reply Failure(int status, std::string_view message) {
  return {status, doc::ToJson(Object({{"kind", "Status"}, {"message", message}}))};
}

model::Http::Reply ListWhere(const EtcdCluster& storage,
                             const std::function<bool(const std::string& path, const doc::Value&)>& wanted) {
  doc::Value items = doc::Array();
  for (const auto& [path, object] : storage.objects) {
    if (wanted(path, object)) items.Append(object);
  }
  return {200, doc::ToJson(Object({{"items", items}}))};
}

model::Http::Reply List(const EtcdCluster& storage, const std::string& path) {
  return ListWhere(storage, [&](const std::string& key, const doc::Value&) { return IsWithin(key, path); });
}

model::Http::Reply ListPodsOn(const EtcdCluster& storage, const std::string& node) {
  return ListWhere(storage, [&](const std::string& path, const doc::Value& pod) {
    return IsPod(path) && pod["spec"]["nodeName"].text() == node;
  });
}

// For a query that has only KEY and KEY%3DVALUE in its selector.
model::Http::Reply ListLabelled(const EtcdCluster& storage, const std::string& path, std::string selector) {
  for (const auto& [escape, plain] : {std::pair("%2F", "/"), {"%2C", ","}, {"%3D", "="}}) {
    for (size_t at = 0; (at = selector.find(escape)) != std::string::npos;) selector.replace(at, 3, plain);
  }
  return ListWhere(storage, [&](const std::string& key, const doc::Value& object) {
    const auto matches = [&](const std::string& term) {
      const std::vector<std::string> sides = Split(term, '=');
      const doc::Value& label = object["metadata"]["labels"][sides[0]];
      return sides.size() == 1 ? !label.is_null() : label.text() == sides[1];
    };
    return (path == "/api/v1/secrets" ? IsSecret(key) : IsWithin(key, path)) &&
           std::ranges::all_of(Split(selector, ','), matches);
  });
}

bool HasNamespace(std::string_view kind) {
  return kind != "Namespace" && kind != "CustomResourceDefinition" && !kind.starts_with("Cluster");
}

// Each API has all the kinds that it could have, and Gadget's is there while its CRD is.
model::Http::Reply Discover(const EtcdCluster& storage, const std::string& path) {
  if (path == "/apis/slipway.test/v1" && !storage.objects.contains(kGadgetCrd))
    return Failure(404, "not found");
  doc::Value resources;
  for (const char* kind : {"ConfigMap", "CustomResourceDefinition", "Deployment", "Gadget", "Namespace",
                           "PersistentVolumeClaim", "Secret"}) {
    resources.Append(
        Object({{"kind", kind}, {"name", Lower(kind) + "s"}, {"namespaced", HasNamespace(kind)}}));
  }
  return {200, doc::ToJson(Object({{"resources", resources}}))};
}

// A budget forbids it while its status says that no disruption is allowed.
model::Http::Reply Evict(EtcdCluster& storage, const std::string& path) {
  if (!storage.objects.contains(path)) return Failure(404, "not found");
  doc::Value& metadata = storage.objects.at(path).Member("metadata");
  for (const auto& [key, budget] : storage.objects) {
    if (budget["status"]["disruptionsAllowed"] != doc::Value(0) ||
        !doc::Includes(metadata["labels"], budget["spec"]["selector"]["matchLabels"])) {
      continue;
    }
    const doc::Value cause =
        Object({{"reason", "DisruptionBudget"},
                {"message", "The disruption budget " + budget["metadata"]["name"].text() +
                                " needs 1 healthy pods and has 1 currently"}});
    return {429, doc::ToJson(
                     Object({{"message", "Cannot evict pod as it would violate the pod's disruption budget."},
                             {"details", Object({{"causes", doc::Array({cause})}})}}))};
  }
  metadata.Set("deletionTimestamp", "soon");
  return {201, "{}"};
}

model::Http::Reply Patch(EtcdCluster& storage, const std::string& path, const model::Http& request) {
  const doc::Value patch = doc::ParseJson(request.body).ValueOr({});
  doc::Value object = storage.objects.contains(path) ? storage.objects.at(path) : doc::Value();
  if (request.content_type == "application/apply-patch+yaml") {
    // With one manager, whatever it no longer says is dropped.
    object = object["status"].is_null() ? Object() : Object({{"status", object["status"]}});
    if (const size_t at = request.target.find("slipway:"); at != std::string::npos) {
      const doc::Value owner = Object({{"manager", Split(request.target.substr(at), '&')[0]},
                                       {"operation", "Apply"},
                                       {"fieldsV1", Object()}});
      object.Member("metadata").Set("managedFields", doc::Array({owner}));
    }
  } else if (object.is_null()) {
    return Failure(404, "not found");
  } else if (const doc::Value& version = patch["metadata"]["resourceVersion"];
             !version.is_null() && version != object["metadata"]["resourceVersion"]) {
    return Failure(409, "the object has been modified");
  }
  doc::Merge(object, patch);
  Store(storage, path, object);
  return {200, doc::ToJson(storage.objects.at(path))};
}

}  // namespace

bool TrustEachOther(const World& world, const Host& host, std::string_view component, std::string_view leaf,
                    const Host& server) {
  const std::string& trust =
      host.Running(component)->files.at(fmt::format("/etc/slipway/{}/kubernetes-ca.crt", component));
  return world.Trusts(host, trust, server.disk.Text(model::CertificatePath("api-server"))) &&
         world.Trusts(server, server.Running(model::kApiServer)->FileAt("client-ca-file"),
                      host.disk.Text(model::CertificatePath(leaf)));
}

model::Http::Reply RangeOfSecrets(const EtcdCluster& storage, const doc::Value& range) {
  doc::Value page = Object();
  for (const auto& [path, key] : storage.sealed) {
    const std::vector<std::string> parts = Split(path, '/');
    const std::string name = fmt::format("/registry/secrets/{}/{}", parts.at(4), parts.back());
    if (name < DecodeBase64(range["key"].text()) || name >= DecodeBase64(range["range_end"].text())) continue;
    if (std::ssize(page["kvs"].list()) == range["limit"].integer()) {
      page.Set("more", true);
      break;
    }
    const std::string key_name = Split(Words(key).at(key.starts_with("{name") ? 1 : 0), ',').at(0);
    page.Member("kvs").Append(
        Object({{"key", Base64(name)}, {"value", Base64("k8s:enc:secretbox:v1:" + key_name + ":...")}}));
  }
  return {200, doc::ToJson(page)};
}

std::uint64_t StorageOf(const World& world, const Host& host) {
  if (!world.Listening(host, model::kApiServer)) return 0;
  const Process& server = *host.Running(model::kApiServer);
  for (const auto& [name, other] : world.hosts) {
    const EtcdCluster* storage = ServedEtcd(world, other);
    if (storage == nullptr) continue;
    const Process& member = *other.Running(model::kEtcd);
    if (IsVoter(*storage, member.etcd_member) &&
        server.Flag("etcd-servers").find(member.Flag("advertise-client-urls")) != std::string::npos &&
        ReadsAllSecrets(server, *storage) &&
        world.Trusts(host, server.FileAt("etcd-cafile"), other.disk.Text(member.Flag("cert-file"))) &&
        world.Trusts(other, member.FileAt("trusted-ca-file"), host.disk.Text(server.Flag("etcd-certfile")))) {
      return storage->id;
    }
  }
  return 0;
}

void RunKubernetes(World& world) {
  std::map<std::uint64_t, std::vector<const Host*>> ready;
  for (const auto& [name, host] : world.hosts) {
    if (const std::uint64_t id = StorageOf(world, host)) ready[id].push_back(&host);
  }
  for (const auto& [id, servers] : ready) {
    EtcdCluster& storage = world.etcds.at(id);
    for (const auto& [path, object] : storage.objects) {
      if (IsSecret(path) && !storage.sealed.contains(path))
        storage.sealed[path] = WritingKey(*servers[0]->Running(model::kApiServer));
    }
    for (auto& [name, host] : world.hosts) {
      RunKubelet(world, host, storage, servers);
      RunPodNetwork(world, host, storage, servers);
    }
    EndEvictedPods(world, storage);
    RunDns(world, storage);
    PublishCa(world, storage);
  }
}

std::string ApiPathOf(const doc::Value& object, const std::string& space) {
  const std::string& version = object["apiVersion"].text();
  const std::string& kind = object["kind"].text();
  return fmt::format("/{}/{}{}/{}s/{}", version == "v1" ? "api" : "apis", version,
                     HasNamespace(kind) ? "/namespaces/" + space : "", Lower(kind),
                     object["metadata"]["name"].text());
}

model::Http::Reply AnswerApi(World& world, const Host& host, const model::Http& request) {
  const std::uint64_t id = StorageOf(world, host);
  if (id == 0) return Failure(504, "etcdserver: request timed out");
  EtcdCluster& storage = world.etcds.at(id);
  const std::string path = request.target.substr(0, request.target.find('?'));
  if (path == "/version")
    return {200, doc::ToJson(
                     Object({{"gitVersion", "v" + host.Running(model::kApiServer)->version->ToString()}}))};
  if (path.find("/kube-node-lease/") != std::string::npos) {
    const Host& node = world[path.substr(path.rfind('/') + 1)];
    const bool renews = node.renews_lease && node.Running(model::kKubelet) != nullptr;
    return {200, doc::ToJson(Object(
                     {{"spec", Object({{"renewTime", FormatTime(renews ? world.now / 10s * 10 : 0)}})}}))};
  }
  if (path == "/metrics") return {200, world.api_metrics};
  if (request.method != "GET" && storage.full)
    return Failure(500, "etcdserver: mvcc: database space exceeded");
  if (request.method != "GET") {
    BeforeApiChange(world, path);
    ++world.history.changes;
  }
  if (request.method == "PATCH" && storage.sealed.contains(path))
    storage.sealed[path] = WritingKey(*host.Running(model::kApiServer));
  if (const std::string query = path + "?labelSelector="; request.target.starts_with(query))
    return ListLabelled(storage, path, Split(request.target.substr(query.size()), '&')[0]);
  if (path.ends_with("/v1")) return Discover(storage, path);
  if (path == "/api/v1/pods" && request.target.find("fieldSelector") == std::string::npos)
    return ListWhere(storage, [](const std::string& key, const doc::Value&) { return IsPod(key); });
  if (path == "/api/v1/configmaps") return List(storage, std::string(kPublishedCaPath));
  if (path == "/api/v1/secrets")
    return ListWhere(storage, [](const std::string& key, const doc::Value& secret) {
      return IsSecret(key) && secret["type"].is_text();
    });
  if (request.method == "PATCH") return Patch(storage, path, request);
  if (path.ends_with("/eviction")) return Evict(storage, path.substr(0, path.rfind('/')));
  constexpr std::string_view kPodsOnNode = "/api/v1/pods?fieldSelector=spec.nodeName%3D";
  if (request.target.starts_with(kPodsOnNode))
    return ListPodsOn(storage, Split(request.target.substr(kPodsOnNode.size()), '&').at(0));
  if (path == kNodesPath || path.ends_with("/pods") || path.ends_with("/persistentvolumes"))
    return List(storage, path);
  if (!storage.objects.contains(path)) return Failure(404, "not found");
  model::Http::Reply reply{200, doc::ToJson(storage.objects.at(path))};
  if (request.method == "DELETE") storage.objects.erase(path);
  return reply;
}

}  // namespace slipway::sim
