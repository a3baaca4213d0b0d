// Where Slipway keeps things on a host.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace slipway::model {

// Rendered configuration. All of it can be made again from the cluster file.
inline constexpr std::string_view kConfigFolder = "/etc/slipway";
inline constexpr std::string_view kLeafFolder = "/etc/slipway/pki/leaf";
inline constexpr std::string_view kUnitFolder = "/etc/systemd/system";
// Programs. Nothing runs from anywhere else, so only this must allow execution.
inline constexpr std::string_view kInstallFolder = "/opt/slipway";
inline constexpr std::string_view kStoreFolder = "/opt/slipway/store";
inline constexpr std::string_view kBinFolder = "/opt/slipway/bin";
// What the host knows about itself and the cluster.
inline constexpr std::string_view kStateFolder = "/var/lib/slipway";
// Snapshots while they are being packed or salvaged, and while they wait to be restored.
inline constexpr std::string_view kScratchFolder = "/var/lib/slipway/scratch";
inline constexpr std::string_view kRestoreFolder = "/var/lib/slipway/restore";
// Where backups go if the file names no other place. `destroy` leaves it.
inline constexpr std::string_view kBackupFolder = "/var/lib/slipway-backups";
// The distribution makes the first when an update needs a reboot, and `slipway reboot` the second.
inline constexpr std::string_view kRebootRequiredFile = "/run/reboot-required";
inline constexpr std::string_view kRebootMarkFile = "/run/slipway/reboot-asked";
// From the moment that a reboot is ordered, so that no other host takes this one for healthy.
inline constexpr std::string_view kRebootingFile = "/run/slipway/rebooting";
// A signer's keys, apart so that a data disk can be mounted there.
inline constexpr std::string_view kSignerFolder = "/var/lib/slipway-ca";
inline constexpr std::string_view kSignerKeysFile = "/var/lib/slipway-ca/keys.json";
// Gone after a reboot.
inline constexpr std::string_view kRunFolder = "/run/slipway";
inline constexpr std::string_view kEtcdDataFolder = "/var/lib/etcd";
// Tells an etcd with no data which cluster to form or join. It exists only while that happens.
inline constexpr std::string_view kEtcdFirstStartFile = "/run/slipway/etcd-first-start.env";
// Apart from /var/lib/containerd, so that what another containerd left there is neither used nor removed.
inline constexpr std::string_view kContainerdDataFolder = "/var/lib/slipway-containerd";
// The addresses given to pods. No pod outlives a reboot, so neither do these.
inline constexpr std::string_view kPodAddressFolder = "/run/slipway/pod-addresses";
inline constexpr std::string_view kContainerdSocket = "/run/containerd/containerd.sock";
// Where the kubelet looks for static pods. Each is put there by its component's unit, for as long as that
// runs.
inline constexpr std::string_view kStaticPodFolder = "/run/slipway-pods";
// Lines of NAME=VALUE for the package manager's environment, if the hosts have a proxy.
inline constexpr std::string_view kPackageEnvironmentFile = "/etc/slipway/base/proxy.env";

inline std::string In(std::string_view folder, std::string_view name) {
  return std::string(folder) + "/" + std::string(name);
}
inline std::string StagedSnapshotPath(std::int64_t epoch) {
  return In(kRestoreFolder, std::to_string(epoch)) + ".db";
}
inline std::string CertificatePath(std::string_view name) { return In(kLeafFolder, name) + ".crt"; }
inline std::string KeyPath(std::string_view name) { return In(kLeafFolder, name) + ".key"; }

}  // namespace slipway::model
