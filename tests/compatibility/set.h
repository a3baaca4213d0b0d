// A set of fixtures: what one release wrote, in a folder named after it. Every key in a set was made for it
// alone.
#pragma once

#include <cstdlib>

#include "doc/codec.h"
#include "model/boot.h"
#include "plan/access.h"
#include "sim/world.h"

namespace slipway::compatibility {

inline constexpr const char* kSetsFolder = "tests/compatibility/sets";

inline constexpr const char* kClusterFile = "cluster.yaml";
inline constexpr const char* kStartersFolder = "starters";  // What `init` wrote for each provider.
inline constexpr const char* kKeysFile = "keys.txt";        // Every key that a cluster file could have.
inline constexpr const char* kBackupFile = "backup.tar.age";
inline constexpr const char* kManifestFile = "backup-manifest.json";
inline constexpr const char* kBackupKeyFile = "throwaway-age-key.txt";
inline constexpr const char* kAddonNoteFile = "addon-note.json";
inline constexpr const char* kBootKeysFile = "boot-keys.json";  // What boot configs were made with.
// In it, a folder for each moment stands for the root of a host. The one at rest is whole, and each of the
// others has only the files that were different. Those of a first boot and a takeover are other clusters'.
inline constexpr const char* kHostFolder = "host";
inline constexpr const char* kAtRest = "at-rest";
inline constexpr const char* kFirstBoot = "first-boot";
inline constexpr const char* kHost = "cp-3";

inline constexpr const char* kUsersObject = "/api/v1/namespaces/default/configmaps/precious";
inline constexpr std::string_view kSshKey =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFh";
inline constexpr const char* kPassword = "not a real password";
// The cluster file refers to it.
inline void GivePassword() { setenv("SLIPWAY_TEST_PASSWORD", kPassword, 1); }

// Gives it what the cluster file expects of a new host.
inline void PrepareHost(sim::Host& host) {
  host.disk.Write("/dev/keys", "");
  host.disk.Write("/etc/motd", "From the image\n");
  host.disk.Write("/etc/passwd", "root:x:0:0::/root:/bin/sh\nadmin:x:1000:1000::/home/admin:/bin/sh\n");
  host.disk.Write(std::string(model::kInstanceFile),
                  doc::ToJson(doc::Encode(model::Instance{host.name, "cloud:///" + host.name, "north"})));
  host.login_key = plan::SshFingerprint(std::string(kSshKey));
}

}  // namespace slipway::compatibility
