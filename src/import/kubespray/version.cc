// The version of Kubernetes, which an inventory often leaves to the release of Kubespray that it lies in.
#include "base/text.h"
#include "import/ansible/yaml_document.h"
#include "import/kubespray/parts.h"

namespace slipway::imports::kubespray {
namespace {

// A release installs the first version that it has a kubelet's checksum for. Empty outside a checkout.
std::string DefaultOfCheckout(const std::string& inventory_folder) {
  const std::string path = inventory_folder + "/../../roles/kubespray_defaults/vars/main/checksums.yml";
  const Variable checksums{.value =
                               ansible::ReadYamlDocument(ReadText(path).ValueOr(""), path).ValueOr({}).root};
  const std::vector<Variable> versions = checksums["kubelet_checksums"]["amd64"].parts();
  return versions.empty() ? "" : versions[0].value.name;
}

}  // namespace

void MapVersion(const Mapper& nodes, const ansible::Inventory& inventory) {
  constexpr std::string_view kKey = "kubernetes.version";
  const Variable version = nodes.Get("kube_version");
  if (version.given()) return nodes.Copy(version, kKey);
  if (const std::string usual = DefaultOfCheckout(inventory.folder); !usual.empty())
    nodes.Fill(kKey, usual, "The default of the Kubespray checkout that the inventory is in");
}

}  // namespace slipway::imports::kubespray
