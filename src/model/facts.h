// What a host's operating system says about itself.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/address.h"

namespace slipway::model {

struct LinkAddress {
  IpAddress address;
  std::string link;
  int mtu = 0;
  int prefix = 0;  // Of the range that is on the link.

  static void Fields(auto& self, auto&& field) {
    field("address", self.address), field("link", self.link), field("mtu", self.mtu);
    field("prefix", self.prefix);
  }
};

struct Facts {
  std::string arch;    // amd64 or arm64, else as uname has it.
  std::string kernel;  // The release, as uname has it.
  std::string boot_id;
  std::string machine_id;
  bool systemd = false;
  std::int64_t memory_bytes = 0;
  std::vector<LinkAddress> addresses;
  std::vector<int> listening_ports;  // TCP, on any address.
  // Free bytes where programs go, and where data goes; whether those are one file system.
  std::int64_t install_free_bytes = 0;
  std::int64_t data_free_bytes = 0;
  bool one_file_system = false;
  bool cgroup_v2 = false;
  std::vector<std::string> cgroup_controllers;
  // Each swap area that is on, or that fstab, a unit or zram would turn on at boot, in words.
  std::vector<std::string> swap;
  // A resolv.conf that lists a server which pods can reach, or empty if the host has none.
  std::string resolver;
  // Which of nft, iptables, ip6tables, conntrack and mount are installed.
  std::vector<std::string> programs;
  // Traces of Kubernetes, etcd or a running containerd, whoever installed them, in words.
  std::vector<std::string> cluster_traces;
  std::string firewall;  // firewalld or ufw, if one is on.

  static void Fields(auto& self, auto&& field) {
    field("arch", self.arch), field("kernel", self.kernel), field("bootId", self.boot_id);
    field("machineId", self.machine_id), field("systemd", self.systemd),
        field("memoryBytes", self.memory_bytes);
    field("addresses", self.addresses), field("listeningPorts", self.listening_ports);
    field("installFreeBytes", self.install_free_bytes), field("dataFreeBytes", self.data_free_bytes);
    field("oneFileSystem", self.one_file_system), field("cgroupV2", self.cgroup_v2);
    field("cgroupControllers", self.cgroup_controllers), field("swap", self.swap);
    field("resolver", self.resolver), field("programs", self.programs);
    field("clusterTraces", self.cluster_traces), field("firewall", self.firewall);
  }
};

}  // namespace slipway::model
