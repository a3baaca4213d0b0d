// A cluster file that has passed validation, and reading it through typed keys.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/record.h"
#include "spec/known_names.h"
#include "spec/settings.h"

namespace slipway::spec {

inline constexpr int kMaxHosts = 10000;
inline constexpr size_t kMaxContentBytes = size_t{1} << 20;
// Where each host's own proxy to the API servers listens. No setting may take this port.
inline constexpr int kLocalProxyPort = 7445;
// How far into the first service range the DNS address is by default: 10.96.0.10.
inline constexpr int kDefaultDnsOffset = 10;

using model::Role;

struct Host {
  std::string name;
  // One per family, as written. Empty for the hosts of a counted pool.
  std::vector<IpAddress> addresses;
  // `sshAddress`, or else the first address; never in brackets. Empty for the hosts of a counted pool.
  std::string ssh_address;
  // Only the host's own; they win over the pool's.
  Labels labels;
  Records disks;
  std::string type, location;  // Only the host's own.
  // Its name in the file. A host that has replaced that one in another location has another `name`.
  std::string slot;
};

Host JoinedHost(const std::string& name, const std::vector<IpAddress>& addresses);

struct Pool {
  std::string name;
  std::vector<Role> roles;  // Sorted.
  std::optional<int> count;
  std::optional<int> max_count;  // The file then names none of its hosts: see Spec::WithJoined.
  std::vector<Host> hosts;       // Sorted by name. With a count, POOL-1 to POOL-N.
  Labels labels;
  std::vector<Taint> taints;  // Sorted.

  bool has(Role role) const;
  // Whether its hosts run a kubelet.
  bool is_node() const { return has(Role::kControlPlane) || has(Role::kWorker); }
};

// A flag, a gate or the like, which the version that runs must know.
struct NameUse {
  std::string key;  // Of the setting that gives it.
  NameKind kind = NameKind::kFlag;
  std::vector<std::string_view> components;  // One of them must.
  std::string name;
  std::string value;

  std::optional<Problem> Check(const std::optional<Version>& kubernetes,
                               const std::optional<Version>& etcd) const;
};

// What the file's Contents and Secrets stand for.
struct Outside {
  std::map<std::pair<Holds, std::string>, std::string> texts;  // By Content::Origin, or by the inline text.
  std::vector<std::string> secrets;       // Each that the file names, and from where, in words.
  std::vector<std::string> secret_texts;  // What those that are present hold.
  std::vector<std::string> absent;        // In words.
};

// A member of one of a list's records.
const doc::Value& CanonicalMember(const doc::Value& record, const Declaration& member);
template <class T>
T MemberOf(const doc::Value& record, const Setting<T>& member) {
  return member.decode(CanonicalMember(record, member));
}

// Immutable, and cheap to copy. Made by LoadFile and LoadText.
class Spec {
 public:
  struct Contents {
    std::string file_name;
    std::string text;
    doc::Value given;  // Canonical values, nested as in the file, without defaults.
    std::vector<Pool> pools;
    std::vector<NameUse> names;
    Outside outside;
  };
  explicit Spec(Contents contents);

  // With the default applied and, given a pool, that pool's override. A host's settings are in pools().
  template <class T>
  T Get(const Setting<T>& setting, std::string_view pool = {}) const {
    return setting.decode(Effective(setting, pool));
  }
  // The same in canonical form, which is equal for all spellings of a value. Null if it has none.
  doc::Value Effective(const Declaration& setting, std::string_view pool = {}) const;
  // What the file says under a key such as "addons.dex", in canonical form and without defaults, or null.
  const doc::Value& GivenAt(std::string_view key) const;
  // What that pool itself says about the setting, or null.
  const doc::Value& GivenByPool(const Declaration& setting, std::string_view pool) const;

  // Cleaned as the setting's check says. nullopt if its file or variable is absent.
  std::optional<std::string> Read(const Declaration& setting, const Content& content) const;
  const std::vector<std::string>& absent() const { return contents_->outside.absent; }
  const std::vector<std::string>& secrets() const { return contents_->outside.secrets; }
  const std::vector<std::string>& secret_texts() const { return contents_->outside.secret_texts; }
  // Validation can hold these only against the versions that the file names.
  const std::vector<NameUse>& names() const { return contents_->names; }

  // Sorted by name.
  const std::vector<Pool>& pools() const { return contents_->pools; }
  // The same with other names for the hosts in these slots.
  Spec WithHostNames(const std::map<std::string, std::string>& names) const;
  // The same with more hosts, by pool. Only a pool with `maxCount` takes any, and each name counts once.
  Spec WithJoined(const std::map<std::string, std::vector<Host>>& hosts) const;
  // By Content::Origin, what each {file: PATH} and {env: NAME} holds.
  std::map<std::string, std::string> OutsideTexts() const;
  const std::string& file_name() const { return contents_->file_name; }
  // The file as UTF-8, without a byte-order mark and with LF line endings.
  const std::string& text() const { return contents_->text; }
  // A relative path is taken from the file's folder, and "~/" from $HOME.
  std::string ResolvePath(std::string_view path) const;

 private:
  std::shared_ptr<const Contents> contents_;
};

// Reads a Spec, as one pool sees it or as the cluster does, and records what was read, so that a plan can say
// which setting caused a change.
class Reader {
 public:
  explicit Reader(Spec spec, std::optional<std::string> pool = std::nullopt);

  template <class T>
  T Get(const Setting<T>& setting) {
    return setting.decode(Read(setting));
  }

  // The cluster's list with the pool's added to it, sorted.
  std::vector<std::string> Union(const Setting<std::vector<std::string>>& setting);
  // The key under which the value that applies is given.
  std::string KeyOf(const Declaration& setting) const;

  // What the plain settings feed to "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler",
  // "kubelet" or "kube-proxy". Flags have no dashes. `extraArgs` and `config` are not included.
  std::map<std::string, std::string> Flags(std::string_view component);
  doc::Value ConfigFields(std::string_view component);

  // From the key as the user would write it to the canonical JSON of its value. A map that the pool merges
  // over the cluster's appears under both keys, each with its own part. Defaults are left out.
  const std::map<std::string, std::string>& reads() const { return reads_; }
  const Spec& spec() const { return spec_; }

 private:
  doc::Value Read(const Declaration& setting);
  void Note(const Declaration& setting, std::string key, const doc::Value& value);
  bool HasEffect(const Declaration& setting);

  Spec spec_;
  std::string pool_;
  std::map<std::string, std::string> reads_;
};

// network.dnsAddress, or else the tenth address of the first service range.
IpAddress DnsAddress(Reader& reader);
// apiServer.endpoint, with apiServer.port unless it names a port.
std::optional<HostPort> ApiEndpoint(Reader& reader);
// artifacts.source, a folder being resolved against the file; or else $SLIPWAY_ARTIFACTS as it stands.
std::optional<std::string> ArtifactsLocation(const Spec& spec);

// A relative path is taken from that file's folder, and "~/" from $HOME.
std::string PathBeside(const std::string& file_name, std::string_view path);

// In FixedSettings, whether the cluster's etcd is one that Slipway does not run.
inline constexpr std::string_view kExternalEtcdKey = "etcd.external";
// From key to canonical JSON, for every setting whose change is forbidden, except the versions. A pool's
// settings, such as "pools.workers.roles", come and go with the pool.
std::map<std::string, std::string> FixedSettings(const Spec& spec);
// The same for the settings that only hosts that are made later get.
std::map<std::string, std::string> SettingsForNewHosts(const Spec& spec);
// A record that an earlier Slipway wrote lacks the settings that have come since, and had their defaults.
std::map<std::string, std::string> WithDefaults(std::map<std::string, std::string> recorded,
                                                const std::map<std::string, std::string>& current);

}  // namespace slipway::spec
