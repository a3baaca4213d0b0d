// Ansible's INI inventories, with their host patterns, Python literals and {{ references }}.

#include "fuzz/importing.h"
#include "fuzz/target.h"
#include "import/ansible/hosts_file.h"
#include "import/ansible/references.h"
#include "import/formats.h"

namespace slipway::fuzz {
namespace {

namespace ansible = imports::ansible;

Status Parse(std::string_view text, const std::string& file_name) {
  ansible::Inventory inventory;
  TRY(ansible::ReadIniHosts(text, file_name, inventory));
  TRY(inventory.Link());
  if (inventory.hosts.empty()) return {};
  const ansible::Host& host = inventory.hosts.back();
  Require(inventory.IsIn(host, "all"), "every host is in the group `all`", host.name);
  const imports::Input defaults{.kind = imports::Input::Kind::kMap};
  for (const ansible::Definition& definition : inventory.definitions)
    CheckPlaces(ansible::Evaluate(definition.value, {inventory, host, defaults}).value, text);
  return {};
}

std::span<const Reading> Readings() {
  static const std::vector<Reading> readings{
      {.file_name = "hosts.ini", .parse = Parse, .seeds = {"kubespray/prod/hosts.ini"}},
      {.file_name = "hosts.ini",
       .importer = imports::ImportKubespray,
       .seeds = {"kubespray/prod/hosts.ini"}}};
  return readings;
}

std::vector<std::string> Seeds() {
  constexpr std::string_view kVariables = R"([kube_control_plane]
n[01:03:2].example:22 ip=192.0.2.1 a="{'k': [1, (2.5, None)], 'l': u'\x41'}"
[etcd:children]
kube_control_plane
[kube_node]
w-[a:b] ansible_host=2001:db8::1
[all:vars]
b={{ a.k[0] }}-{{ c }}
c=0o17
kube_version=v1.34.3
kube_pods_subnet=10.233.64.0/18
kube_feature_gates=['A=true']
node_labels={'tier': '{{ b }}'}
)";
  std::vector<std::string> seeds = SeedsOf(Readings());
  seeds.insert(seeds.end(), {WithChoice(0, kVariables), WithChoice(1, kVariables)});
  return seeds;
}

bool Run(std::string_view input) { return RunReading(Readings(), input); }

}  // namespace

const Target kIni{.name = "ini", .seeds = Seeds, .run = Run};

}  // namespace slipway::fuzz
