// Other tools' YAML: kubeadm's and OKD's configs, and Ansible's inventories.

#include "fuzz/importing.h"
#include "fuzz/target.h"
#include "import/ansible/yaml_document.h"
#include "import/formats.h"

namespace slipway::fuzz {
namespace {

Status ParseAsAnsible(std::string_view text, const std::string& file_name) {
  TRY(imports::ansible::ReadYamlDocument(std::string(text), file_name));
  return {};
}

Status ParseAsKubernetes(std::string_view text, const std::string& file_name) {
  TRY_ASSIGN(const auto documents, imports::ReadYamlDocuments(text, file_name));
  for (const imports::Input& document : documents) CheckPlaces(document, text);
  return {};
}

std::span<const Reading> Readings() {
  static const std::vector<Reading> readings{
      {.file_name = "all.yml", .parse = ParseAsAnsible, .seeds = {"kubespray/prod/group_vars/all/all.yml"}},
      {.file_name = "config.yaml", .parse = ParseAsKubernetes, .seeds = {"kubeadm/v1beta3.yaml"}},
      {.file_name = "hosts.yaml",
       .importer = imports::ImportKubespray,
       .seeds = {"kubespray/legacy/hosts.yaml"}},
      {.file_name = "kubeadm.yaml",
       .importer = imports::ImportKubeadm,
       .seeds = {"kubeadm/v1beta3.yaml", "kubeadm/v1beta4.yaml"}},
      {.file_name = "master-config.yaml",
       .importer = imports::ImportOkd,
       .seeds = {"okd/master-config.yaml"}}};
  return readings;
}

std::vector<std::string> Seeds() { return SeedsOf(Readings()); }
bool Run(std::string_view input) { return RunReading(Readings(), input); }

}  // namespace

const Target kConfigs{.name = "configs", .seeds = Seeds, .run = Run};

}  // namespace slipway::fuzz
