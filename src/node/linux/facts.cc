#include "node/linux/facts.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "clients/frames.h"
#include "model/component.h"
#include "model/paths.h"
#include "node/linux/linux.h"
#include "node/linux/paths.h"
#include "node/network/netlink.h"

namespace slipway::node {
namespace {

using Texts = std::vector<std::string>;

// A host's files, where one that cannot be read is as good as empty.
class Tree {
 public:
  explicit Tree(const std::string& root) : root_(root) {}
  std::string Path(const std::string& path) const { return root_ + path; }
  bool Has(const std::string& path) const { return Exists(Path(path)); }
  std::string Text(const std::string& path) const {
    return std::string(Trim(ReadFile(Path(path)).ValueOr("")));
  }
  Texts Names(const std::string& folder) const { return ListDirectory(Path(folder)).ValueOr({}); }
  bool IsMasked(const std::string& path) const { return LinkTarget(Path(path)).ValueOr("") == "/dev/null"; }

  // The words of each line that is neither blank nor a comment.
  std::vector<Texts> Rows(const std::string& path) const {
    std::vector<Texts> rows;
    for (const std::string& line : Lines(Text(path))) {
      Texts words = Words(line);
      if (!words.empty() && words[0][0] != '#' && words[0][0] != ';') rows.push_back(std::move(words));
    }
    return rows;
  }

 private:
  const std::string& root_;
};

std::int64_t MemoryBytes(const Tree& tree) {
  for (const Texts& row : tree.Rows("/proc/meminfo")) {
    if (row.size() >= 2 && row[0] == "MemTotal:") return ParseInteger(row[1]).value_or(0) * 1024;
  }
  return 0;
}

Result<std::vector<model::LinkAddress>> Addresses() {
  TRY_ASSIGN(Netlink netlink, Netlink::Open());
  TRY_ASSIGN(const std::vector<Link> links, netlink.Links());
  TRY_ASSIGN(const std::vector<AssignedAddress> assigned, netlink.Addresses());
  std::vector<model::LinkAddress> addresses;
  for (const AssignedAddress& entry : assigned) {
    const auto link = std::ranges::find(links, entry.link, &Link::index);
    if (link != links.end()) addresses.push_back({entry.address, link->name, link->mtu, entry.prefix});
  }
  return addresses;
}

std::vector<int> ListeningPorts(const Tree& tree) {
  constexpr std::string_view kListening = "0A";
  std::set<int> ports;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    for (const Texts& row : tree.Rows(table)) {
      if (row.size() < 4 || row[3] != kListening) continue;
      ports.insert(static_cast<int>(std::strtol(Split(row[1], ':').back().c_str(), nullptr, 16)));
    }
  }
  return {ports.begin(), ports.end()};
}

struct FileSystem {
  dev_t device = 0;
  std::int64_t free_bytes = 0;
};

// The one that holds `path`, or would if it were made.
Result<FileSystem> FileSystemFor(const std::string& path) {
  struct stat info{};
  struct statvfs space{};
  if (stat(path.c_str(), &info) == 0 && statvfs(path.c_str(), &space) == 0) {
    return FileSystem{info.st_dev, static_cast<std::int64_t>(space.f_bavail * space.f_frsize)};
  }
  if (ParentOf(path) == path) return SystemError("cannot measure the free space");
  return FileSystemFor(ParentOf(path));
}

void AddFstabSwap(const Tree& tree, Texts& swap) {
  for (const Texts& row : tree.Rows("/etc/fstab")) {
    if (row.size() < 3 || row[2] != "swap") continue;
    if (row.size() > 3 && Contains(Split(row[3], ','), "noauto")) continue;
    swap.push_back(row[0] + " is in /etc/fstab");
  }
}

void AddSwapUnits(const Tree& tree, Texts& swap) {
  constexpr auto kSwapServices = std::to_array<std::string_view>(
      {"zramswap.service", "zram-config.service", "dphys-swapfile.service", "systemd-swap.service"});
  std::set<std::string> units;
  // The last folder has the partitions that systemd found by their type.
  for (const std::string folder :
       {"/etc/systemd/system", "/usr/lib/systemd/system", "/run/systemd/generator.late"}) {
    for (const std::string& wants : tree.Names(folder)) {
      if (!wants.ends_with(".wants") && !wants.ends_with(".requires")) continue;
      for (const std::string& unit : tree.Names(model::In(folder, wants))) {
        if (unit.ends_with(".swap") || Contains(kSwapServices, unit)) units.insert(unit);
      }
    }
  }
  for (const std::string& unit : units) {
    if (!tree.IsMasked(model::In(model::kUnitFolder, unit)))
      swap.push_back("the unit " + unit + " is enabled");
  }
}

// A device is for swap unless it is given a file system.
bool ConfiguresZramSwap(const std::vector<Texts>& rows) {
  bool swap = false;
  for (const Texts& row : rows) {
    const std::string line = Join(row, "");
    if (line.starts_with('[')) {
      if (swap) return true;
      swap = line.starts_with("[zram");
    } else if (line.starts_with("mount-point=") || (line.starts_with("fs-type=") && line != "fs-type=swap")) {
      swap = false;
    }
  }
  return swap;
}

void AddZramSwap(const Tree& tree, Texts& swap) {
  if (!tree.Has("/usr/lib/systemd/system-generators/zram-generator") ||
      tree.IsMasked("/etc/systemd/system-generators/zram-generator")) {
    return;
  }
  // A file hides those of the same name in later folders: an empty one is how zram is turned off.
  std::set<std::string> seen;
  for (const std::string folder :
       {"/etc/systemd/", "/run/systemd/", "/usr/local/lib/systemd/", "/usr/lib/systemd/"}) {
    Texts names{"zram-generator.conf"};
    for (const std::string& name : tree.Names(folder + "zram-generator.conf.d")) {
      if (name.ends_with(".conf")) names.push_back("zram-generator.conf.d/" + name);
    }
    for (const std::string& name : names) {
      if (tree.Has(folder + name) && seen.insert(name).second &&
          ConfiguresZramSwap(tree.Rows(folder + name))) {
        swap.push_back("zram is set up by " + folder + name);
      }
    }
  }
}

Texts Swap(const Tree& tree) {
  Texts swap;
  for (const Texts& row : tree.Rows("/proc/swaps")) {
    if (row[0] != "Filename") swap.push_back(row[0] + " is on");
  }
  AddFstabSwap(tree, swap);
  AddSwapUnits(tree, swap);
  AddZramSwap(tree, swap);
  return swap;
}

std::string Resolver(const Tree& tree) {
  std::string mixed;
  for (const char* path :
       {"/etc/resolv.conf", "/run/systemd/resolve/resolv.conf", "/run/NetworkManager/no-stub-resolv.conf",
        "/run/dnsmasq/resolv.conf", "/var/run/dnsmasq/resolv.conf", "/etc/resolv.dnsmasq",
        "/run/connman/resolv.conf"}) {
    bool has_stub = false;
    bool has_upstream = false;
    for (const Texts& row : tree.Rows(path)) {
      if (row.size() < 2 || row[0] != "nameserver") continue;
      // A server on an IPv6 link, with or without a zone, is out of a pod's reach too.
      const Result<IpAddress> server = IpAddress::Parse(row[1]);
      if (!server.ok() || (server->is_v6() && server->IsLinkLocal())) continue;
      (server->IsLoopback() || server->IsUnspecified() ? has_stub : has_upstream) = true;
    }
    if (has_upstream && !has_stub) return path;
    if (has_upstream && mixed.empty()) mixed = path;
  }
  return mixed;
}

Texts Programs(const Tree& tree) {
  const Texts folders = Split(kProgramPath, ':');
  Texts programs;
  for (const char* name : {"nft", "iptables", "ip6tables", "conntrack", "mount"}) {
    const auto has_it = [&](const std::string& folder) {
      return access(tree.Path(model::In(folder, name)).c_str(), X_OK) == 0;
    };
    if (std::ranges::any_of(folders, has_it)) programs.emplace_back(name);
  }
  return programs;
}

struct Trace {
  const char* what;
  const char* path;
};
// Files and folders that a package alone does not make.
constexpr auto kTraces = std::to_array<Trace>({
    {"kubeadm", "/etc/kubernetes/admin.conf"},
    {"kubeadm", "/etc/kubernetes/kubelet.conf"},
    {"kubeadm", "/etc/kubernetes/manifests/kube-apiserver.yaml"},
    {"kubeadm", "/var/lib/kubelet/kubeadm-flags.env"},
    {"Kubespray", "/etc/kubernetes/kubelet.env"},
    {"Kubespray", "/etc/etcd.env"},
    {"k3s", "/var/lib/rancher/k3s/server"},
    {"k3s", "/var/lib/rancher/k3s/agent"},
    {"RKE2", "/var/lib/rancher/rke2/server"},
    {"RKE2", "/var/lib/rancher/rke2/agent"},
    {"k0s", "/var/lib/k0s"},
    {"MicroK8s", "/var/snap/microk8s/current"},
    {"a cluster's CA", "/etc/kubernetes/pki/ca.crt"},
    {"etcd data", "/var/lib/etcd/member"},
    {"etcd data", "/var/lib/etcd/default/member"},
    {"etcd data", "/var/lib/etcd/default.etcd/member"},
});

std::string Firewall(const Tree& tree) {
  if (tree.Has("/run/systemd/units/invocation:firewalld.service")) return "firewalld";
  // Its unit runs whether or not it is enabled.
  return Contains(tree.Rows("/etc/ufw/ufw.conf"), Texts{"ENABLED=yes"}) ? "ufw" : "";
}

// A unit of the same name would be overwritten, and a drop-in, such as kubeadm's, would override ours.
void AddForeignUnits(const Tree& tree, Texts& traces) {
  for (const std::string_view component :
       {model::kEtcd, model::kApiServer, model::kControllerManager, model::kScheduler, model::kContainerd,
        model::kKubelet, model::kKubeProxy}) {
    const std::string unit = model::UnitOf(component);
    if (tree.Has(model::In(model::kUnitFolder, unit)))
      traces.push_back("the unit " + model::In(model::kUnitFolder, unit));
    for (const char* folder : {"/etc/systemd/system", "/usr/lib/systemd/system"}) {
      const std::string drop_ins = model::In(folder, unit) + ".d";
      for (const std::string& name : tree.Names(drop_ins)) {
        if (name.ends_with(".conf")) traces.push_back("the drop-in " + model::In(drop_ins, name));
      }
    }
  }
}

Texts ClusterTraces(const Tree& tree) {
  Texts traces;
  std::set<std::string_view> named;
  for (const Trace& trace : kTraces) {
    if (tree.Has(trace.path) && named.insert(trace.what).second) {
      traces.push_back(fmt::format("{} ({})", trace.what, trace.path));
    }
  }
  // Flatcar starts its containerd whether or not anything uses it.
  const bool flatcar = Contains(tree.Rows("/etc/os-release"), Texts{"ID=flatcar"});
  for (const std::string unit : {"containerd.service", "crio.service", "kubelet.service", "etcd.service"}) {
    if (flatcar && unit == "containerd.service") continue;
    if (tree.Has("/run/systemd/units/invocation:" + unit)) traces.push_back(unit + " is running");
  }
  for (const std::string& name : tree.Names("/etc/cni/net.d")) {
    const bool is_config = name.ends_with(".conf") || name.ends_with(".conflist") || name.ends_with(".json");
    if (is_config && name.find("slipway") == std::string::npos) {
      traces.push_back(fmt::format("another pod network (/etc/cni/net.d/{})", name));
    }
  }
  AddForeignUnits(tree, traces);
  return traces;
}

}  // namespace

Result<model::Facts> ReadHostFacts(const std::string& root) {
  const Tree tree(root);
  utsname system{};
  if (uname(&system) != 0) return SystemError("uname");
  TRY_ASSIGN(auto addresses, Addresses());
  TRY_ASSIGN(const FileSystem install, FileSystemFor(root + std::string(model::kInstallFolder)));
  TRY_ASSIGN(const FileSystem data, FileSystemFor(root + std::string(model::kStateFolder)));
  return model::Facts{.arch = clients::ArchOfMachine(system.machine),
                      .kernel = system.release,
                      .boot_id = tree.Text("/proc/sys/kernel/random/boot_id"),
                      .machine_id = tree.Text("/etc/machine-id"),
                      .systemd = tree.Has("/run/systemd/system"),
                      .memory_bytes = MemoryBytes(tree),
                      .addresses = std::move(addresses),
                      .listening_ports = ListeningPorts(tree),
                      .install_free_bytes = install.free_bytes,
                      .data_free_bytes = data.free_bytes,
                      .one_file_system = install.device == data.device,
                      .cgroup_v2 = tree.Has("/sys/fs/cgroup/cgroup.controllers"),
                      .cgroup_controllers = Words(tree.Text("/sys/fs/cgroup/cgroup.controllers")),
                      .swap = Swap(tree),
                      .resolver = Resolver(tree),
                      .programs = Programs(tree),
                      .cluster_traces = ClusterTraces(tree),
                      .firewall = Firewall(tree)};
}

}  // namespace slipway::node
