// What a host does by itself besides renewing certificates: backups, defragmenting etcd, and reboots.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace slipway::model {

struct BucketConfig {
  std::string endpoint, bucket, prefix, region;
  bool bucket_in_host = false;
  std::string access_key, secret_key;
  std::string trust;  // Empty for the public roots.

  static void Fields(auto& self, auto&& field) {
    field("endpoint", self.endpoint), field("bucket", self.bucket), field("prefix", self.prefix);
    field("region", self.region), field("bucketInHost", self.bucket_in_host);
    field("accessKey", self.access_key), field("secretKey", self.secret_key), field("trust", self.trust);
  }
};

struct BackupConfig {
  std::vector<std::string> recipients;
  std::int64_t interval_seconds = 0;  // 0 for on demand only.
  int keep = 1;
  std::string folder;  // Empty for none.
  std::optional<BucketConfig> bucket;
  std::string etcdctl;  // Empty if the cluster's etcd is not Slipway's.

  static void Fields(auto& self, auto&& field) {
    field("recipients", self.recipients), field("intervalSeconds", self.interval_seconds);
    field("keep", self.keep), field("folder", self.folder), field("bucket", self.bucket);
    field("etcdctl", self.etcdctl);
  }
};

struct DefragConfig {
  std::string window;  // As IsInWindow takes it.
  std::int64_t least_gain = 0;

  static void Fields(auto& self, auto&& field) {
    field("window", self.window), field("leastGain", self.least_gain);
  }
};

struct RebootConfig {
  std::string window;
  std::int64_t drain_seconds = 0;
  std::string max_unavailable;

  static void Fields(auto& self, auto&& field) {
    field("window", self.window), field("drainSeconds", self.drain_seconds);
    field("maxUnavailable", self.max_unavailable);
  }
};

// The renewer reads this each time that it looks for work.
inline constexpr std::string_view kUpkeepFile = "/etc/slipway/slipway-renewer/upkeep.yaml";
// Lines of NAME=VALUE, if the bucket is reached through a proxy.
inline constexpr std::string_view kUpkeepProxyFile = "/etc/slipway/slipway-renewer/proxy.env";
struct UpkeepConfig {
  int format = 1;
  std::optional<BackupConfig> backup;
  std::optional<DefragConfig> defrag;
  std::optional<RebootConfig> reboot;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("backup", self.backup), field("defrag", self.defrag);
    field("reboot", self.reboot);
  }
};

inline constexpr std::string_view kBackupEtcdLeaf = "backup-etcd";

// What a host knows of the cluster's backups.
struct BackupNote {
  static constexpr int kFormat = 1;
  static constexpr std::string_view kFile = "backups.json";

  int format = kFormat;
  std::string name;  // Of the last good one.
  std::int64_t made_at = 0;
  std::int64_t off_hosts_at = 0;  // When the last one that is stored off the hosts was made.
  std::string problem;            // Why the last attempt failed, if it did.

  bool operator==(const BackupNote&) const = default;
  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("name", self.name), field("madeAt", self.made_at);
    field("offHostsAt", self.off_hosts_at), field("problem", self.problem);
  }
};

// How many of a pool's hosts "2" or "25%" stands for. At least one.
size_t HostsAtOnce(std::string_view max_unavailable, size_t pool_size);

}  // namespace slipway::model
