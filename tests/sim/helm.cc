#include "sim/helm.h"

#include "base/text.h"
#include "clients/gzip.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "model/helm.h"
#include "observe/addons.h"
#include "sim/kubernetes.h"
#include "spec/manifests.h"

namespace slipway::sim {
namespace {

using doc::Object;

constexpr std::string_view kCrds = R"(---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.slipway.test}
spec: {group: slipway.test, names: {kind: Gadget}, versions: [{name: v1, served: true}]}
)";

class Release {
 public:
  Release(EtcdCluster& storage, std::string space, std::string name)
      : storage_(storage), space_(std::move(space)), name_(std::move(name)) {
    while (storage.objects.contains(PathOf(newest_ + 1))) ++newest_;
  }

  Status Upgrade(const doc::Value& values, bool rolls_back, const std::function<Status()>& wait) {
    const doc::Value before = Read(newest_);
    const std::string& status = before["info"]["status"].text();
    if (status.starts_with("pending-")) return Refused("another operation is in progress");
    if (status == "uninstalling") return Refused("it has no deployed releases");
    std::string manifest;
    for (const doc::Value& object : values["objects"].list()) manifest += "---\n" + doc::ToYaml(object);
    ++newest_;
    Write(newest_ == 1 ? "pending-install" : "pending-upgrade", manifest);
    Change(before["manifest"].text(), manifest, /*upgrading=*/true);
    TRY(wait());
    Write(values["broken"].is_null() ? "deployed" : "failed", manifest);
    if (values["broken"].is_null()) return {};
    if (rolls_back) {
      Change(manifest, before["manifest"].text(), /*upgrading=*/true);
      ++newest_;
      Write("deployed", before["manifest"].text());
    }
    return Refused("UPGRADE FAILED: {}", values["broken"].text());
  }

  Status Uninstall(const std::function<Status()>& wait) {
    if (newest_ == 0) return {};
    const std::string manifest = Read(newest_)["manifest"].text();
    Write("uninstalling", manifest);
    Change(manifest, "", /*upgrading=*/false);
    TRY(wait());
    for (; newest_ > 0; --newest_) storage_.objects.erase(PathOf(newest_));
    return {};
  }

 private:
  std::string PathOf(int revision) const { return observe::RevisionPath(space_, name_, revision); }

  doc::Value Read(int revision) const {
    if (revision == 0) return {};
    const std::string& text = storage_.objects.at(PathOf(revision))["data"]["release"].text();
    return *doc::ParseJson(*clients::Gunzip(*DecodeBase64(*DecodeBase64(text)), 1 << 20));
  }

  void Write(const std::string& status, const std::string& manifest) {
    const doc::Value stored = Object({{"info", Object({{"status", status}})}, {"manifest", manifest}});
    const doc::Value labels = Object(
        {{"owner", "helm"}, {"name", name_}, {"status", status}, {"version", std::to_string(newest_)}});
    storage_.objects[PathOf(newest_)] =
        Object({{"metadata", Object({{"namespace", space_}, {"labels", labels}})},
                {"data", Object({{"release", Base64(Base64(*clients::Gzip(doc::ToJson(stored))))}})}});
  }

  void Change(const std::string& from, const std::string& to, bool upgrading) {
    std::map<std::string, doc::Value> wanted;
    for (const doc::Value& object : spec::ReadManifests(to).ValueOr({}))
      wanted[ApiPathOf(object, space_)] = object;
    for (const doc::Value& object : spec::ReadManifests(from).ValueOr({})) {
      const auto found = storage_.objects.find(ApiPathOf(object, space_));
      if (found == storage_.objects.end() || wanted.contains(found->first)) continue;
      if (!upgrading || found->second["metadata"]["annotations"]["helm.sh/resource-policy"] != "keep")
        storage_.objects.erase(found);
    }
    for (const auto& [path, object] : wanted) doc::Merge(storage_.objects[path], object);
  }

  EtcdCluster& storage_;
  const std::string space_, name_;
  int newest_ = 0;
};

}  // namespace

Result<std::string> RunHelm(World& world, const Host& host, const std::vector<std::string>& arguments,
                            const std::string& input, const std::function<Status()>& wait) {
  for (const std::string& path :
       {model::In(model::kBinFolder, "helm"), std::string(model::kHelmKubeconfig)}) {
    if (!host.disk.Has(path)) return Refused("{} is missing", path);
  }
  if (arguments.at(0) != "uninstall" && !host.disk.Has(arguments.at(2)))
    return Refused("the chart is missing");
  if (arguments[0] == "show") return std::string(kCrds);
  if (!world.Listening(host, model::kApiProxy) || StorageOf(world, host) == 0)
    return Refused("Kubernetes cluster unreachable");
  ++world.history.changes;
  Release release(world.etcds.at(StorageOf(world, host)), Split(arguments.back(), '=').at(1), arguments[1]);
  TRY(arguments[0] == "uninstall"
          ? release.Uninstall(wait)
          : release.Upgrade(*doc::ParseYaml(input), Contains(arguments, "--rollback-on-failure"), wait));
  return "";
}

}  // namespace slipway::sim
