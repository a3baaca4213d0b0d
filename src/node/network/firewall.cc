#include "node/network/firewall.h"

#include "base/process.h"
#include "base/text.h"
#include "node/network/netlink.h"

namespace slipway::node {
namespace {

constexpr const char* kTable = "inet slipway";
constexpr const char* kChainPrefix = "SLIPWAY-";
constexpr const char* kDetourTable = "inet slipway-detour";
constexpr const char* kDetourChainPrefix = "SLIPWAY-DETOUR-";
constexpr std::array kFamilies{IpFamily::kV4, IpFamily::kV6};

std::vector<std::string> OfFamily(const std::vector<IpRange>& ranges, IpFamily family) {
  std::vector<std::string> texts;
  for (const IpRange& range : ranges) {
    if (range.family() == family) texts.push_back(range.ToString());
  }
  return texts;
}

// The destinations that see a pod's own address.
std::vector<std::string> NotMasqueraded(const model::NetworkConfig& config, IpFamily family) {
  std::vector<std::string> ranges = OfFamily(config.all_pods, family);
  ranges.emplace_back(family == IpFamily::kV6 ? "ff00::/8" : "224.0.0.0/4");
  return ranges;
}

std::string Iptables(IpFamily family) { return family == IpFamily::kV6 ? "ip6tables" : "iptables"; }

Status Restore(IpFamily family, const std::string& rules, const Context& context) {
  TRY(RunChecked({Iptables(family) + "-restore", "--wait", "--noflush"}, context, rules));
  return {};
}

Status RunNft(const std::string& rules, const Context& context) {
  TRY(RunChecked({"nft", "-f", "-"}, context, rules));
  return {};
}

Status RemoveTables(const std::vector<std::string>& unwanted, const Context& context) {
  TRY_ASSIGN(const std::vector<std::string> present, NftablesTables());
  std::string commands;
  for (const std::string& table : unwanted) {
    if (Contains(present, table)) commands += fmt::format("delete table {}\n", table);
  }
  return commands.empty() ? Status() : RunNft(commands, context);
}

Status RemoveChains(const std::vector<std::string>& prefixes, const Context& context) {
  for (const IpFamily family : kFamilies) {
    const Result<Finished> saved = Run({Iptables(family) + "-save"}, context);
    // Where iptables is missing or does not work, nobody has made rules with it.
    if (saved.Is(ErrorKind::kNotFound)) continue;
    TRY(saved);
    const std::string removal = IptablesRemoval(saved->output, prefixes);
    if (!removal.empty()) TRY(Restore(family, removal, context));
  }
  return {};
}

// Packets that are sent on come back only if they carry this host's address.
std::string NftablesDetour(const model::Detour& detour) {
  return fmt::format(
      "table {table} {{\n  chain prerouting {{\n    type nat hook prerouting priority -110; policy accept;\n"
      "    {ip} daddr {own} tcp dport {port} dnat {ip} to {other_port}\n"
      "    {ip} daddr {service} tcp dport 443 dnat {ip} to {other_port}\n"
      "  }}\n  chain postrouting {{\n    type nat hook postrouting priority 90; policy accept;\n"
      "    ct status dnat {ip} daddr {other} tcp dport {port} masquerade\n  }}\n}}\n",
      fmt::arg("table", kDetourTable), fmt::arg("ip", detour.own.is_v6() ? "ip6" : "ip"),
      fmt::arg("own", detour.own.ToString()), fmt::arg("service", detour.service.ToString()),
      fmt::arg("other", detour.other.ToString()), fmt::arg("port", detour.port),
      fmt::arg("other_port", HostPort{detour.other.ToString(), detour.port}.ToString()));
}

std::string IptablesDetour(const model::Detour& detour) {
  return fmt::format(
      "*nat\n:{chain}IN - [0:0]\n:{chain}OUT - [0:0]\n"
      "-A {chain}IN -d {own} -p tcp --dport {port} -j DNAT --to-destination {other_port}\n"
      "-A {chain}IN -d {service} -p tcp --dport 443 -j DNAT --to-destination {other_port}\n"
      "-A {chain}OUT -d {other} -p tcp --dport {port} -m conntrack --ctstate DNAT -j MASQUERADE\n"
      "-I PREROUTING -j {chain}IN\n-I POSTROUTING -j {chain}OUT\nCOMMIT\n"
      "*filter\n:{chain}PASS - [0:0]\n"
      "-A {chain}PASS -d {other} -p tcp --dport {port} -m conntrack --ctstate DNAT -j ACCEPT\n"
      "-I FORWARD -j {chain}PASS\nCOMMIT\n",
      fmt::arg("chain", kDetourChainPrefix), fmt::arg("own", detour.own.ToString()),
      fmt::arg("service", detour.service.ToString()), fmt::arg("other", detour.other.ToString()),
      fmt::arg("port", detour.port),
      fmt::arg("other_port", HostPort{detour.other.ToString(), detour.port}.ToString()));
}

}  // namespace

Status SetDetourRules(const model::Detour& detour, bool on, const Context& context) {
  TRY(RemoveTables({kDetourTable}, context));
  TRY(RemoveChains({kDetourChainPrefix}, context));
  if (!on) return {};
  return detour.nftables ? RunNft(NftablesDetour(detour), context)
                         : Restore(detour.own.family(), IptablesDetour(detour), context);
}

std::string NftablesRules(const model::NetworkConfig& config) {
  std::string rules = fmt::format(
      "add table {0}\ndelete table {0}\ntable {0} {{\n  chain postrouting {{\n"
      "    type nat hook postrouting priority 100; policy accept;\n",
      kTable);
  for (const IpFamily family : kFamilies) {
    const char* protocol = family == IpFamily::kV6 ? "ip6" : "ip";
    for (const std::string& own : OfFamily(config.own_pods, family)) {
      rules += fmt::format("    {} saddr {}", protocol, own);
      for (const std::string& range : NotMasqueraded(config, family)) {
        rules += fmt::format(" {} daddr != {}", protocol, range);
      }
      // Random ports, or two pods that connect at once can be given the same one.
      rules += " masquerade fully-random\n";
    }
  }
  if (config.barred) {
    // On GCE it is the name server too.
    rules += fmt::format(
        "  }}\n  chain forward {{\n    type filter hook forward priority 0; policy accept;\n"
        "    udp dport 53 accept\n    tcp dport 53 accept\n    {} daddr {} drop\n",
        config.barred->is_v6() ? "ip6" : "ip", config.barred->ToString());
  }
  return rules + "  }\n}\n";
}

std::string IptablesRules(const model::NetworkConfig& config, IpFamily family, std::string_view saved) {
  const std::vector<std::string> present = Lines(saved);
  // Naming a chain empties it. Ours comes last, after kube-proxy has had its say.
  const auto table = [&](std::string_view name, std::string_view hook,
                         const std::vector<std::string>& rules) {
    const std::string chain = fmt::format("{}{}", kChainPrefix, hook);
    std::string text = fmt::format("*{}\n:{} - [0:0]\n", name, chain);
    for (const std::string& rule : rules) text += fmt::format("-A {} {}\n", chain, rule);
    if (const std::string jump = fmt::format("-A {} -j {}", hook, chain); !Contains(present, jump))
      text += jump + "\n";
    return text + "COMMIT\n";
  };
  std::vector<std::string> nat;
  for (const std::string& range : NotMasqueraded(config, family)) nat.push_back("-d " + range + " -j RETURN");
  for (const std::string& own : OfFamily(config.own_pods, family)) {
    nat.push_back("-s " + own + " -j MASQUERADE --random-fully");
  }
  std::vector<std::string> forward;
  if (config.barred && config.barred->family() == family) {
    for (const char* rule : {"-p udp --dport 53 -j ACCEPT", "-p tcp --dport 53 -j ACCEPT", "-j DROP"})
      forward.push_back(fmt::format("-d {} {}", config.barred->ToString(), rule));
  }
  for (const std::string& pods : OfFamily(config.all_pods, family)) {
    forward.insert(forward.end(), {"-s " + pods + " -j ACCEPT", "-d " + pods + " -j ACCEPT"});
  }
  return table("nat", "POSTROUTING", nat) + table("filter", "FORWARD", forward);
}

std::string IptablesRemoval(std::string_view saved, const std::vector<std::string>& prefixes) {
  const auto is_unwanted = [&](std::string_view chain) {
    return std::ranges::any_of(prefixes,
                               [&](const std::string& prefix) { return chain.starts_with(prefix); });
  };
  const auto jumps_to_unwanted = [&](const std::string& word, const std::string& next) {
    return (word == "-j" || word == "-g") && is_unwanted(next);
  };
  std::string removal, table, flushes, jumps, deletions;
  for (const std::string& line : Lines(saved)) {
    const std::vector<std::string> words = Words(line);
    if (line.starts_with('*')) {
      table = line;
      flushes = jumps = deletions = "";
    } else if (line.starts_with(':') && is_unwanted(words[0].substr(1))) {
      flushes += words[0] + " - [0:0]\n";
      deletions += "-X " + words[0].substr(1) + "\n";
    } else if (line.starts_with("-A ") && words.size() > 1 && !is_unwanted(words[1])) {
      if (std::ranges::adjacent_find(words, jumps_to_unwanted) != words.end())
        jumps += "-D" + line.substr(2) + "\n";
    } else if (line == "COMMIT" && !flushes.empty()) {
      removal += fmt::format("{}\n{}{}{}COMMIT\n", table, flushes, jumps, deletions);
    }
  }
  return removal;
}

Status InstallFirewallRules(const model::NetworkConfig& config, const Context& context) {
  if (config.firewall == "nftables") return RunNft(NftablesRules(config), context);
  for (const IpFamily family : kFamilies) {
    if (OfFamily(config.own_pods, family).empty()) continue;
    TRY_ASSIGN(const std::string saved, RunChecked({Iptables(family) + "-save"}, context));
    TRY(Restore(family, IptablesRules(config, family, saved), context));
  }
  return {};
}

Status RemoveOtherFirewallRules(const model::NetworkConfig& config, const Context& context) {
  return config.firewall == "nftables" ? RemoveChains({kChainPrefix}, context)
                                       : RemoveTables({kTable}, context);
}

bool HasOurNftablesTable() { return Contains(NftablesTables().ValueOr({}), kTable); }

Status RemoveClusterFirewallRules(const Context& context) {
  TRY(RemoveTables({kTable, "ip kube-proxy", "ip6 kube-proxy", "ip cni_hostport", "ip6 cni_hostport"},
                   context));
  return RemoveChains({kChainPrefix, "KUBE-", "CNI-HOSTPORT-", "CNI-DN-"}, context);
}

}  // namespace slipway::node
