// Each host's name, addresses and labels, and the way to log in to it.
#include "base/address.h"
#include "base/text.h"
#include "import/kubespray/parts.h"

namespace slipway::imports::kubespray {
namespace {

using ansible::Host;

// Where a host has both names of a variable, Ansible takes the first here.
constexpr std::string_view kSshHost = "ansible_ssh_host ansible_host";
constexpr std::string_view kSshUser = "ansible_ssh_user ansible_user";
constexpr std::string_view kSshPort = "ansible_ssh_port ansible_port";
constexpr std::string_view kSshKey = "ansible_ssh_private_key_file ansible_private_key_file";

bool IsAddress(const std::string& text, bool v6) {
  const Result<IpAddress> address = IpAddress::Parse(text);
  return address.ok() && address->is_v6() == v6 && !address->IsLoopback();
}

std::string NameOf(const Mapper& one) {
  const Variable given = one.Get("kube_override_hostname");
  const std::string written = given.usable() ? given.text() : one.hosts()[0]->name;
  std::string name = Lower(written);
  std::ranges::replace(name, '_', '-');
  if (given.usable()) one.Used(given, "hosts");
  return name;
}

// `reached_at` is where Ansible connects to.
doc::Value AddressOf(const Mapper& one, bool v6, const std::string& reached_at, const std::string& name) {
  const Variable own = one.Get(v6 ? "ip6" : "ip"), access = one.Get(v6 ? "access_ip6" : "access_ip");
  const Variable& given = own.empty() ? access : own;
  const std::string address = given.empty() ? reached_at : given.text();
  if (!IsAddress(address, v6)) {
    if (given.usable()) one.Unsupported(given, "it is no address at which another host can reach this one");
    return Gap(fmt::format("the {}address of {}", v6 ? "IPv6 " : "", name));
  }
  for (const Variable* variable : {&own, &access}) {
    if (variable->text() == address) one.Used(*variable, "hosts");
  }
  return address;
}

doc::Value RecordOf(const Mapper& one, Families families) {
  const std::string name = NameOf(one);
  const Variable ssh = one.Get(kSshHost);
  const std::string reached_at = ssh.empty() ? one.hosts()[0]->name : ssh.text();
  doc::Value addresses;
  if (families.v4) addresses.Append(AddressOf(one, false, reached_at, name));
  if (families.v6) addresses.Append(AddressOf(one, true, reached_at, name));

  doc::Value record = doc::Object(
      {{"name", name}, {"address", addresses.list().size() == 1 ? addresses.list()[0] : addresses}});
  if (!ssh.known()) {
    record.Set("sshAddress", Gap("where you reach " + name));
  } else if (addresses.list()[0] != reached_at) {
    record.Set("sshAddress", reached_at);
  }
  if (ssh.usable()) one.Used(ssh, "hosts");
  return record;
}

// Takes out of each what all of them have.
doc::Value TakeShared(std::vector<doc::Value>& labels) {
  doc::Value shared = labels[0];
  for (const auto& [key, value] : labels[0].map()) {
    for (const doc::Value& other : labels) {
      if (other[key] != value) shared.Erase(key);
    }
  }
  for (doc::Value& each : labels) {
    for (const auto& label : shared.map()) each.Erase(label.first);
  }
  return shared;
}

void MapPool(const Mapper& all, const Pool& pool, Families families) {
  const Mapper whole = all.For(pool.hosts, pool.name);
  whole.Fill("roles", pool.roles);
  if (pool.hosts[0]->name == kMissingHost)
    return whole.Fill("hosts", Gap("the control-plane hosts, each with a name and an address"));

  std::vector<std::vector<Variable>> given(pool.hosts.size());
  std::vector<doc::Value> labels(pool.hosts.size());
  for (size_t at = 0; at < pool.hosts.size() && pool.is_node(); ++at) {
    const Variable map = all.For({pool.hosts[at]}).Get("node_labels");
    if (map.value.kind == Input::Kind::kMap) given[at] = map.parts();
    std::erase_if(given[at], [](const Variable& label) { return label.value.kind != Input::Kind::kScalar; });
    for (const Variable& label : given[at]) labels[at].Set(label.value.name, label.text());
  }
  const doc::Value shared = TakeShared(labels);

  doc::Value records;
  for (size_t at = 0; at < pool.hosts.size(); ++at) {
    doc::Value record = RecordOf(all.For({pool.hosts[at]}, pool.name), families);
    if (!labels[at].map().empty()) record.Set("labels", labels[at]);
    records.Append(std::move(record));
    for (const Variable& label : given[at]) {
      if (shared[label.value.name].is_null()) {
        whole.Used(label, "hosts");
      } else {
        whole.Set(label, "labels." + label.value.name, label.text());
      }
    }
  }
  whole.Fill("hosts", std::move(records));
}

// These override the ssh config for every host, so one that only some hosts have would lock the others out.
void MapShared(const Mapper& all, std::string_view names, std::string_view key) {
  std::set<std::string> values;
  for (const Host* host : all.hosts()) values.insert(Fingerprint(all.ledger().Peek(names, *host).value));
  if (values.size() == 1) return all.Copy(all.Get(names), key);
  for (const Host* host : all.hosts()) {
    all.Unsupported(all.For({host}).Get(names),
                    fmt::format("the hosts differ in it, and {} is for all; set it in your ssh config", key));
  }
}

void MapBastion(const Mapper& all, const Host& bastion) {
  constexpr std::string_view kKey = "machines.ssh.jumpHost";
  const Mapper one = all.For({&bastion});
  const Variable host = one.Get(kSshHost), user = one.Get(kSshUser), port = one.Get(kSshPort);
  if (!host.known() || !user.known() || !port.known())
    return all.Fill(kKey, Gap("the bastion, as ssh -J takes it"));
  std::string jump = host.empty() ? bastion.name : host.text();
  if (Contains(jump, ':')) jump = "[" + jump + "]";
  all.Fill(kKey, (user.empty() ? "" : user.text() + "@") + jump + (port.empty() ? "" : ":" + port.text()));
  for (const Variable* part : {&host, &user, &port}) {
    if (part->usable()) all.Used(*part, kKey);
  }
}

}  // namespace

void MapHosts(const Mapper& all, const std::vector<Pool>& pools, Families families) {
  for (const Pool& pool : pools) MapPool(all, pool, families);
}

void MapSsh(const Mapper& all, const ansible::Inventory& inventory) {
  all.Fill("machines.provider", "ssh");
  MapShared(all, kSshUser, "machines.ssh.user");
  MapShared(all, kSshPort, "machines.ssh.port");
  MapShared(all, kSshKey, "machines.ssh.identityFile");
  if (const std::optional<size_t> bastion = inventory.FindHost("bastion"))
    MapBastion(all, inventory.hosts[*bastion]);
}

}  // namespace slipway::imports::kubespray
