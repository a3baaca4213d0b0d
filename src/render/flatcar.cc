#include "render/flatcar.h"

#include <algorithm>

#include "crypto/digest.h"
#include "doc/codec.h"
#include "model/paths.h"

namespace slipway::render {
namespace {

using doc::Object;

// Member i, by name, gets one hour from 10:00 + 2i.
std::string RebootWindow(const spec::Spec& spec, const model::Host& host) {
  size_t earlier = 0;
  for (const spec::Pool& pool : spec.pools()) {
    if (!pool.has(model::Role::kEtcd)) continue;
    earlier += static_cast<size_t>(
        std::ranges::count_if(pool.hosts, [&](const spec::Host& other) { return other.name < host.name; }));
  }
  return fmt::format("LOCKSMITHD_REBOOT_WINDOW_START={:02}:00\nLOCKSMITHD_REBOOT_WINDOW_LENGTH=1h\n",
                     (10 + 2 * earlier) % 24);
}

// update-engine is never masked, since it also marks a new boot as good.
std::string UpdateConfig(const spec::Spec& spec, const model::Host& host) {
  std::string config;
  if (spec.Get(spec::kFlatcarUpdateEngine, host.pool) == "disabled") config += "SERVER=disabled\n";
  const std::string locksmith = spec.Get(spec::kFlatcarLocksmithd, host.pool);
  if (locksmith != "omitted")
    config += locksmith == "enabled" ? "REBOOT_STRATEGY=reboot\n" : "REBOOT_STRATEGY=off\n";
  if (locksmith == "enabled" && host.Has(model::Role::kEtcd) && spec.Get(spec::kFlatcarStaggerEtcd))
    config += RebootWindow(spec, host);
  return config;
}

std::string OneShot(std::string_view description, const std::string& commands) {
  return fmt::format(
      "[Unit]\nDescription={}\n\n[Service]\nType=oneshot\nRemainAfterExit=yes\n{}\n[Install]\nWantedBy=multi-"
      "user.target\n",
      description, commands);
}

}  // namespace

void AddFlatcarItems(const spec::Spec& spec, const model::Host& host, HostItems& items) {
  if (spec.Get(spec::kOsFamily, host.pool) != "flatcar") return;
  const auto key = [&](const spec::Declaration& setting) {
    return spec.GivenByPool(setting, host.pool).is_null() ? std::string("os") : "pools." + host.pool + ".os";
  };
  const auto add_unit = [&](const std::string& name, const std::string& text, const std::string& cause) {
    items.units.emplace(name, HostItem{cause, Object({{"name", name}, {"content", text}})});
  };
  std::string cause = "os";
  for (const spec::Declaration* setting : std::initializer_list<const spec::Declaration*>{
           &spec::kOsFamily, &spec::kFlatcarUpdateEngine, &spec::kFlatcarLocksmithd,
           &spec::kFlatcarMetadataSshKeys})
    cause = std::max(cause, key(*setting));

  const std::string config = UpdateConfig(spec, host);
  const std::string path = "/etc/flatcar/update.conf";
  if (!config.empty())
    items.files.emplace(
        path,
        HostItem{cause, Object({{"path", path}, {"content", doc::Encode(spec::Content{.text = config})}})});
  // systemd takes an empty unit for a masked one.
  const bool ssh_keys = spec.Get(spec::kFlatcarMetadataSshKeys, host.pool);
  if (!ssh_keys) add_unit("coreos-metadata-sshkeys@core.service", "", cause);
  // The digest makes it run again when a setting has changed.
  add_unit("flatcar-update-settings.service",
           OneShot(fmt::format("Make Flatcar's updaters read their settings ({:.8})",
                               crypto::Sha256(fmt::format("{}{}", config, ssh_keys))),
                   "ExecStart=-systemctl try-restart --no-block update-engine.service locksmithd.service\n"),
           cause);
}

std::string ReprovisioningUnit() {
  return OneShot(
      "Have the next boot wipe the root file system, but for the host's identity",
      fmt::format("ExecStart=flatcar-reset --keep-machine-id --keep-paths {}/identity.key {}/identity.crt\n",
                  model::kStateFolder, model::kStateFolder));
}

}  // namespace slipway::render
