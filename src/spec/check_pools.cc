// The provider, the pools and their hosts.
#include <map>

#include "base/text.h"
#include "spec/catalog.h"
#include "spec/cross_checks.h"
#include "spec/rules.h"
#include "spec/spec.h"

namespace slipway::spec {
namespace {

const Given* Sound(const Given* given) { return given != nullptr && !given->bad ? given : nullptr; }

bool HasRole(const Given& roles, std::string_view role) { return Contains(roles.Canonical().texts(), role); }

// nullopt if the file contradicts itself, since either half may be the mistake.
std::optional<std::string> CheckProvider(const Draft& draft, Diagnostics& out) {
  const auto provider = draft.Get(kMachinesProvider);
  if (!provider) return std::nullopt;
  bool consistent = true;
  for (const Section& section : AllSections()) {
    if (section.providers.empty() || Contains(Words(section.providers), provider->value)) continue;
    if (const Given* given = Sound(draft.Find(section.path))) {
      out.AddError(
          given->key, fmt::format("{} has no effect with provider {}", section.path, provider->value),
          fmt::format("set machines.provider to {}, or remove it", Join(Words(section.providers), " or ")));
      consistent = false;
    }
  }
  return consistent ? std::optional(provider->value) : std::nullopt;
}

class PoolChecker {
 public:
  PoolChecker(const Draft& draft, Diagnostics& out) : draft_(draft), out_(out) {
    census_.provider = CheckProvider(draft, out);
  }

  Census Check() && {
    const Given* pools = Sound(draft_.Find("pools"));
    if (pools == nullptr) return std::move(census_);
    complete_ = !pools->lost_entries && !pools->has_unknown_keys && !draft_.InDoubt("pools.NAME.hosts");
    for (const Given& pool : pools->children) CheckPool(pool);
    CheckCountedNames();
    if (complete_) CheckRoles(*pools);
    return std::move(census_);
  }

 private:
  // Where each name or address was first given.
  using FirstUses = std::map<std::string_view, SourceRange>;

  void CheckPool(const Given& pool) {
    if (pool.bad) {
      complete_ = false;
      return;
    }
    const Given* roles = Sound(pool.Child("roles"));
    const bool node = roles == nullptr || HasRole(*roles, "control-plane") || HasRole(*roles, "worker");
    if (!node) RefuseNodeSettings(pool, pool.name, {"labels", "taints", "kubelet", "containerd"});
    if (roles != nullptr) CheckEtcdRole(pool, *roles, node);
    if (const Given* hosts = Sound(pool.Child("hosts"))) {
      for (const Given& host : hosts->children) {
        CheckHost(host);
        RequireAddress(pool, host, static_cast<size_t>(&host - hosts->children.data()));
        if (!node) RefuseNodeSettings(host, pool.name, {"labels"});
      }
    }

    const std::optional<size_t> size = Size(pool);
    if (!size || roles == nullptr || pool.lost_entries) complete_ = false;
    if (!size || !Admit(pool, *size) || roles == nullptr) return;
    if (node) {
      census_.nodes += *size;
      census_.node_pools.push_back(&pool);
    }
    if (HasRole(*roles, "control-plane")) control_planes_ += *size;
    if (HasRole(*roles, "etcd") && *size > 0) {
      etcd_members_ += *size;
      last_etcd_pool_ = &pool;
    }
  }

  void CheckEtcdRole(const Given& pool, const Given& roles, bool node) {
    if (!HasRole(roles, "etcd")) {
      if (const Given* etcd = pool.Child("etcd")) {
        out_.AddError(etcd->key,
                      fmt::format("'etcd' has no effect, since pool {} lacks that role", Quoted(pool.name)),
                      "remove it");
      }
    } else if (draft_.Find(kExternalEtcdKey) != nullptr && !draft_.Find("etcd")->bad) {
      out_.AddError(roles.where,
                    fmt::format("pool {} has the role etcd, but there is etcd.external", Quoted(pool.name)),
                    "remove one of them");
      complete_ = false;
    } else if (const auto run_as = draft_.Get(kEtcdRunAs); run_as && run_as->value == "pod" && !node) {
      out_.AddError(
          run_as->where(),
          fmt::format("etcd cannot run as a pod in pool {}, whose hosts have no kubelet", Quoted(pool.name)),
          "give the pool the role control-plane or worker too");
    }
  }

  std::optional<size_t> Size(const Given& pool) {
    const Given* hosts = pool.Child("hosts");
    const Given* count = pool.Child("count");
    if (const Given* most = pool.Child("maxCount")) {
      if (hosts == nullptr && count == nullptr)
        return most->bad ? std::nullopt : std::optional(static_cast<size_t>(most->leaf.integer()));
      out_.AddError(most->key, fmt::format("pool {} has a maxCount and also fixed hosts", Quoted(pool.name)),
                    "keep one of them");
      return std::nullopt;
    }
    if (hosts != nullptr && count != nullptr) {
      out_.AddError(count->key, fmt::format("pool {} has both hosts and a count", Quoted(pool.name)),
                    "keep one of them");
      return std::nullopt;
    }
    if (hosts != nullptr) return hosts->bad ? std::nullopt : std::optional(hosts->children.size());
    if (count == nullptr) {
      if (!pool.has_unknown_keys && !pool.lost_entries && Sound(pool.Child("roles")) != nullptr &&
          !draft_.InDoubt(kPoolHosts.path) && !draft_.InDoubt(kPoolCount.path)) {
        out_.AddError(pool.key, fmt::format("pool {} has neither hosts nor a count", Quoted(pool.name)),
                      "list its hosts, or with provider local give a count");
      }
      return std::nullopt;
    }
    if (count->bad) return std::nullopt;
    if (census_.provider == "ssh" || census_.provider == "boot") {
      out_.AddError(
          count->key,
          fmt::format("provider {} cannot make machines, so a pool cannot have a count", *census_.provider),
          "list the pool's hosts instead");
    }
    const auto size = static_cast<size_t>(count->leaf.integer());
    const std::string last = fmt::format("{}-{}", pool.name, size);
    if (pool.name.size() <= kMaxHostNameLength && last.size() > kMaxHostNameLength) {
      out_.AddError(pool.key,
                    fmt::format("the host name {} would have {} characters", Quoted(last), last.size()),
                    fmt::format("the limit is {}: shorten the pool's name", kMaxHostNameLength));
    }
    counts_.emplace(pool.name, count);
    return size;
  }

  bool Admit(const Given& pool, size_t size) {
    if (too_many_) return false;
    if (census_.hosts + size <= kMaxHosts) {
      census_.hosts += size;
      return true;
    }
    out_.AddError(
        pool.key,
        fmt::format("pool {} brings the cluster to {} hosts", Quoted(pool.name), census_.hosts + size),
        fmt::format("the limit is {}", kMaxHosts));
    too_many_ = true;
    complete_ = false;
    census_.hosts = census_.nodes = 0;
    return false;
  }

  void RefuseNodeSettings(const Given& owner, const std::string& pool,
                          std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
      if (const Given* given = owner.Child(key)) {
        out_.AddError(
            given->key,
            fmt::format("'{}' has no effect, since the hosts of pool {} are not nodes", key, Quoted(pool)),
            "remove it, or give the pool the role control-plane or worker");
      }
    }
  }

  void RequireAddress(const Given& pool, const Given& host, size_t index) {
    if (!census_.provider || census_.provider == "hetzner" || host.Child("address") != nullptr || host.bad ||
        host.has_unknown_keys || host.lost_entries || draft_.InDoubt(kPoolHostAddress.path))
      return;
    out_.AddError(host.where, fmt::format("pools.{}.hosts[{}]: 'address' is missing", pool.name, index),
                  fmt::format("add it, as in address: {}", kPoolHostAddress.example));
  }

  void CheckHost(const Given& host) {
    if (host.bad || host.lost_entries) complete_ = false;
    const Given* name = Sound(host.Child("name"));
    const Given* addresses = Sound(host.Child("address"));
    // A host that is listed twice is one mistake, however much of it is repeated.
    if (name != nullptr && !Claim(names_, "host name", *name)) {
      complete_ = false;
      return;
    }
    if (addresses != nullptr) {
      for (const Given& address : addresses->children) Claim(addresses_, "address", address);
      census_.listed.push_back(
          {name != nullptr ? "host " + Quoted(name->leaf.text()) : "this host", addresses});
    }
    if (const Given* ssh_address = Sound(host.Child("sshAddress"))) {
      if (census_.provider == "local") {
        out_.AddError(ssh_address->key, "sshAddress has no effect with provider local",
                      "set machines.provider to ssh, or remove it");
      } else if (addresses == nullptr ||
                 !Contains(addresses->Canonical().texts(), ssh_address->leaf.text())) {
        Claim(addresses_, "address", *ssh_address);
      }
    }
  }

  bool Claim(FirstUses& uses, std::string_view what, const Given& given) {
    const auto [first, added] = uses.emplace(given.leaf.text(), given.where);
    if (!added) {
      out_.AddError(
          given.where, fmt::format("the {} {} is used twice", what, Quoted(given.leaf.text())),
          fmt::format("the first is on line {}; each host needs its own", out_.LineOf(first->second)));
    }
    return added;
  }

  // Without making the names, since a count may be large.
  void CheckCountedNames() {
    for (const auto& [name, where] : names_) {
      const size_t dash = name.rfind('-');
      const auto count = dash == std::string_view::npos ? counts_.end() : counts_.find(name.substr(0, dash));
      if (count == counts_.end() || name[dash + 1] == '0') continue;
      const std::optional<std::int64_t> number = ParseInteger(name.substr(dash + 1));
      if (!number || *number > count->second->leaf.integer()) continue;
      out_.AddError(where, fmt::format("the host name {} is used twice", Quoted(name)),
                    fmt::format("the count on line {} also makes a host of that name",
                                out_.LineOf(count->second->where)));
    }
  }

  void CheckRoles(const Given& pools) {
    if (draft_.Find(kExternalEtcdKey) != nullptr || draft_.InDoubt(kExternalEtcdKey)) {
      if (control_planes_ == 0) out_.AddError(pools.key, "no host has the role control-plane");
    } else if (control_planes_ == 0 || etcd_members_ == 0) {
      const std::string_view missing = etcd_members_ > 0     ? "the role control-plane"
                                       : control_planes_ > 0 ? "the role etcd"
                                                             : "the roles control-plane and etcd";
      out_.AddError(pools.key, fmt::format("no host has {}", missing),
                    "a cluster needs both; most have three hosts with roles: [control-plane, etcd]");
    } else if (etcd_members_ % 2 == 0) {
      const Given* count = last_etcd_pool_->Child("count");
      if (count == nullptr) count = last_etcd_pool_->Child("maxCount");
      out_.AddError(count != nullptr ? count->where : last_etcd_pool_->Child("hosts")->key,
                    fmt::format("etcd would have {} members, an even number", etcd_members_),
                    fmt::format("use {} or {}: an even number survives no more failures than one fewer",
                                etcd_members_ - 1, etcd_members_ + 1));
    }
  }

  const Draft& draft_;
  Diagnostics& out_;
  Census census_;
  bool complete_ = true;  // Whether every host and its roles are known.
  bool too_many_ = false;
  size_t control_planes_ = 0;
  size_t etcd_members_ = 0;
  const Given* last_etcd_pool_ = nullptr;
  FirstUses names_;
  FirstUses addresses_;
  std::map<std::string_view, const Given*> counts_;
};

}  // namespace

Census CheckPools(const Draft& draft, Diagnostics& out) { return PoolChecker(draft, out).Check(); }

}  // namespace slipway::spec
