#include "cli/boot_folder.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::cli {
namespace {

Result<render::BootKeys> ReadKeys(const std::string& folder) {
  const std::string path = folder + "/keys.json";
  const Result<std::string> text = ReadFile(path);
  if (text.Is(ErrorKind::kNotFound)) {
    if (ListDirectory(folder).ValueOr({}).empty()) return render::BootKeys();
    return Refused(
        "{} has no keys.json, and configs made with new keys would not join the cluster of those that are "
        "there\nhint: put that file back or, for a new cluster, choose another folder",
        folder);
  }
  TRY(text);
  TRY_ASSIGN(render::BootKeys keys, doc::DecodeJson<render::BootKeys>(*text).Within(path));
  if (keys.format > render::BootKeys::kFormat) return Refused("{} was written by a newer Slipway", path);
  if (keys.token_key.empty() || keys.bootstrap_key.empty()) return Refused("{} lacks a key", path);
  return keys;
}

// The config of a host that has left the file goes too.
Status RemoveOthers(const std::string& folder, const std::map<std::string, std::string>& configs,
                    std::string_view ending) {
  for (const std::string part : {"hosts/", "pools/"}) {
    for (const std::string& name : ListDirectory(fmt::format("{}/{}", folder, part)).ValueOr({})) {
      if (name.ends_with(ending) && !configs.contains(part + name))
        TRY(RemoveAll(fmt::format("{}/{}{}", folder, part, name)));
    }
  }
  return {};
}

}  // namespace

Status CheckCanBoot(const spec::Spec& spec) {
  if (spec.Get(spec::kMachinesProvider) != "boot")
    return Refused("--format needs a file whose machines.provider is boot");
  if (!spec.absent().empty()) return NotFound("{}", Join(spec.absent(), "\n"));
  if (const auto source = spec.Get(spec::kArtifactsSource);
      source && source->find("://") == std::string::npos)
    return Refused(
        "artifacts.source is a folder, which the signers cannot read\nhint: serve it, and give its URL");
  return {};
}

Result<size_t> WriteBootFolder(const spec::Spec& spec, render::BootFormat format, const std::string& folder) {
  TRY_ASSIGN(render::BootKeys keys, ReadKeys(folder));
  TRY_ASSIGN(const std::string agent, ReadFile("/proc/self/exe"));
  TRY_ASSIGN(const auto configs, render::BootConfigs(spec, format, crypto::Sha256(agent), keys));
  TRY(MakeDirectories(folder, 0700));
  TRY(WriteFileAtomically(folder + "/keys.json", doc::ToPrettyJson(doc::Encode(keys)), 0600));
  TRY(WriteFileAtomically(folder + "/slipway", agent, 0755));
  for (const auto& [path, text] : configs)
    TRY(WriteFileAtomically(fmt::format("{}/{}", folder, path), text, 0600));
  TRY(RemoveOthers(folder, configs, format == render::BootFormat::kIgnition ? ".ign" : ".yaml"));
  if (!spec.Get(spec::kBootAgentUrl))
    Say(fmt::format("warning: these configs cannot boot a machine yet. Serve {}/slipway, and name its URL as "
                    "machines.boot.agentUrl\n",
                    folder),
        Colour::kYellow);
  for (const spec::Pool& pool : spec.pools()) {
    if ((pool.has(spec::Role::kCa) || pool.has(spec::Role::kControlPlane)) &&
        spec.Get(spec::kOsFamily, pool.name) && !spec.Get(spec::kFlatcarMetadataSshKeys, pool.name) &&
        spec.Get(spec::kAccessAdmins).empty())
      Say(fmt::format(
              "warning: no SSH key may reach the pool {}. Set access.admins or os.flatcar.metadataSshKeys\n",
              pool.name),
          Colour::kYellow);
  }
  return configs.size();
}

}  // namespace slipway::cli
