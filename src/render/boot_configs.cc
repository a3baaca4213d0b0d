#include "render/boot_configs.h"

#include "base/text.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "model/boot.h"
#include "model/paths.h"
#include "render/flatcar.h"
#include "render/layout.h"
#include "spec/host_rules.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

struct BootFile {
  int mode = 0644;
  std::string content;
};

// What both formats say.
struct FirstBoot {
  std::map<std::string, BootFile> files;     // By path.
  std::map<std::string, std::string> units;  // By name. An empty one is masked.
  std::string agent_url, agent_sha256;
  bool drops_flatcars_containerd = false;
};

bool IsEnabled(const std::string& name, const std::string& unit) {
  return !spec::UnitValues(unit, "Install", "WantedBy").empty() && name.find("@.") == std::string::npos;
}

// Once the cluster has installed an agent, that one takes over, so a config does not hold its host to a
// version.
std::string BootUnit() {
  return fmt::format(R"([Unit]
Description=Slipway's way into this host
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/sh -c "test -x {0}/slipway && exec {0}/slipway node boot; exec {1} node boot"
KillMode=process
Restart=always
RestartSec=1

[Install]
WantedBy=multi-user.target
)",
                     model::kBinFolder, model::kBootAgent);
}

std::string AsIgnition(const FirstBoot& boot) {
  doc::Value config = Object({{"ignition", Object({{"version", "3.3.0"}})}});
  const auto add_file = [&](std::string_view path, int mode, const doc::Value& contents) {
    config.Member("storage").Member("files").Append(
        Object({{"path", path}, {"mode", mode}, {"overwrite", true}, {"contents", contents}}));
  };
  add_file(model::kBootAgent, 0755,
           Object({{"source", boot.agent_url},
                   {"verification", Object({{"hash", "sha256-" + boot.agent_sha256}})}}));
  for (const auto& [path, file] : boot.files)
    add_file(path, file.mode, Object({{"source", "data:;base64," + Base64(file.content)}}));
  for (const auto& [name, text] : boot.units) {
    doc::Value unit = text.empty() ? Object({{"name", name}, {"mask", true}})
                                   : Object({{"name", name}, {"contents", text}});
    if (IsEnabled(name, text)) unit.Set("enabled", true);
    config.Member("systemd").Member("units").Append(std::move(unit));
  }
  if (boot.drops_flatcars_containerd) {
    for (const char* extension : {"containerd", "docker"}) {
      config.Member("storage").Member("links").Append(
          Object({{"path", fmt::format("/etc/extensions/{}-flatcar.raw", extension)},
                  {"target", "/dev/null"},
                  {"overwrite", true}}));
    }
  }
  return doc::ToJson(config) + "\n";
}

std::string AsCloudConfig(const FirstBoot& boot) {
  doc::Value config;
  const auto add_file = [&](const std::string& path, int mode, const std::string& content) {
    config.Member("write_files")
        .Append(Object({{"path", path},
                        {"permissions", fmt::format("{:04o}", mode)},
                        {"encoding", "b64"},
                        {"content", Base64(content)}}));
  };
  for (const auto& [path, file] : boot.files) add_file(path, file.mode, file.content);
  doc::Value enable = Array({"systemctl", "enable", "--now", "--no-block"});
  for (const auto& [name, text] : boot.units) {
    add_file(model::In(model::kUnitFolder, name), 0644, text);
    if (IsEnabled(name, text)) enable.Append(name);
  }
  // As Ignition does, it tries until the agent can be had. The URL and the digest are arguments, never code.
  const std::string fetch =
      R"(mkdir -p "${0%/*}"; until { curl -fsSL -m 600 -o "$0.new" -- "$1" || wget -q -T 60 -O "$0.new" -- "$1"; } && )"
      R"(echo "$2  $0.new" | sha256sum -c; do sleep 5; done; chmod 755 "$0.new"; mv "$0.new" "$0"; sync)";
  config.Set("runcmd",
             Array({Array({"sh", "-c", fetch, model::kBootAgent, boot.agent_url, boot.agent_sha256}),
                    Array({"systemctl", "daemon-reload"}), enable}));
  return "#cloud-config\n" + doc::ToYaml(config);
}

Error TooLarge(const std::string& whose, size_t size, const FirstBoot& boot) {
  std::vector<std::pair<size_t, std::string>> parts;
  parts.reserve(boot.files.size() + boot.units.size());
  for (const auto& [path, file] : boot.files)
    parts.emplace_back(file.content.size(),
                       path == model::kFirstSignerFile ? "the cluster file with all that it names" : path);
  for (const auto& [name, text] : boot.units) parts.emplace_back(text.size(), name);
  std::ranges::sort(parts, std::greater());
  parts.resize(std::min<size_t>(parts.size(), 3));
  std::vector<std::string> largest;
  largest.reserve(parts.size());
  for (const auto& [bytes, name] : parts) largest.push_back(fmt::format("{} ({} bytes)", name, bytes));
  return Refused(
      "the boot config of {} would have {} bytes, and the limit is {}. Its largest parts are {}\nhint: leave "
      "large files out until the cluster runs, and then add them with `slipway apply`",
      whose, size, kLongestBootConfig, Join(largest, ", "));
}

class Renderer {
 public:
  Renderer(const spec::Spec& spec, BootFormat format, std::string agent_sha256, BootKeys& keys)
      : spec_(spec),
        format_(format),
        agent_sha256_(std::move(agent_sha256)),
        keys_(keys),
        hosts_(ListedHosts(spec)) {}

  Result<std::map<std::string, std::string>> Render() && {
    TRY_ASSIGN(token_key_, KeptOrNew(keys_.token_key));
    TRY_ASSIGN(const crypto::PrivateKey bootstrap_key, KeptOrNew(keys_.bootstrap_key));
    common_ = {.bootstrap_key = bootstrap_key.public_key().ToPem(),
               .listens_on_v6 = spec_.Get(spec::kNetworkServices).at(0).is_v6()};
    if (spec_.Get(spec::kBootCloud) != "none") {
      common_.cloud = spec_.Get(spec::kBootCloud);
      common_.metadata_url = spec_.Get(spec::kBootMetadataUrl);
    }
    for (const auto& [name, host] : hosts_) {
      if (!host.signs) continue;
      if (first_signer_.empty()) first_signer_ = name;
      std::ranges::copy_if(
          host.addresses, std::back_inserter(common_.signers),
          [&](const IpAddress& address) { return address.is_v6() == common_.listens_on_v6; });
    }
    for (const spec::Pool& pool : spec_.pools()) {
      if (pool.max_count) TRY(Add({}, {.pool = pool.name, .roles = pool.roles}));
      for (const spec::Host& listed : pool.hosts) TRY(Add(listed, hosts_.at(listed.name)));
    }
    return std::move(configs_);
  }

 private:
  static Result<crypto::PrivateKey> KeptOrNew(std::string& pem) {
    if (!pem.empty()) return crypto::PrivateKey::FromPem(pem);
    TRY_ASSIGN(crypto::PrivateKey key, crypto::PrivateKey::Generate());
    pem = key.ToPem();
    return key;
  }

  Result<std::string> TokenFor(const model::Host& host) {
    const std::string claim =
        host.name.empty() ? model::PoolClaim(host.pool, spec_.Get(spec::kPoolTokenGeneration, host.pool))
                          : model::HostClaim(host.name);
    if (!keys_.tokens.contains(claim)) {
      TRY_ASSIGN(std::string token, model::MakeToken(token_key_, claim));
      keys_.tokens[claim] = std::move(token);
    }
    return keys_.tokens.at(claim);
  }

  void AddUsersItems(const spec::Host& listed, const model::Host& host, FirstBoot& boot,
                     model::BootConfig& config) const {
    const HostItems items = GatherHostItems(spec_, listed, host);
    for (const auto& [path, item] : items.files) {
      const spec::Content content =
          spec::MemberOf(item.record, spec::kOsFilesContent).value_or(spec::Content());
      boot.files[path] = {ModeOf(item), spec_.Read(spec::kOsFilesContent, content).value_or(content.text)};
      config.written.push_back(path);
    }
    for (const auto& [name, item] : items.units) {
      boot.units[name] = spec::MemberOf(item.record, spec::kOsUnitsContent);
      if (name != model::kBootUnit) config.written.push_back(model::In(model::kUnitFolder, name));
    }
  }

  // A host without a name stands for its pool.
  Status Add(const spec::Host& listed, const model::Host& host) {
    const bool flatcar = spec_.Get(spec::kOsFamily, host.pool) == "flatcar";
    FirstBoot boot{
        .units = {{std::string(model::kBootUnit), BootUnit()}},
        .agent_url = spec_.Get(spec::kBootAgentUrl).value_or(std::string(kPlaceholderAgentUrl)),
        .agent_sha256 = agent_sha256_,
        .drops_flatcars_containerd = flatcar && spec_.Get(spec::kFlatcarContainerd, host.pool) == "slipway"};
    if (flatcar && spec_.Get(spec::kFlatcarReprovision, host.pool))
      boot.units["flatcar-reprovision.service"] = ReprovisioningUnit();
    model::BootConfig config = common_;
    (host.name.empty() ? config.pool : config.host) = host.name.empty() ? host.pool : host.name;
    TRY_ASSIGN(config.token, TokenFor(host));
    AddUsersItems(listed, host, boot, config);
    boot.files[std::string(model::kBootConfigFile)] = {0600, doc::ToJson(doc::Encode(config))};
    if (host.name == first_signer_) {
      const model::FirstSigner first{.file = spec_.text(),
                                     .outside = spec_.OutsideTexts(),
                                     .token_key = token_key_.public_key().ToPem(),
                                     .bootstrap_key = keys_.bootstrap_key};
      boot.files[std::string(model::kFirstSignerFile)] = {0600, doc::ToJson(doc::Encode(first))};
    }
    std::string text = format_ == BootFormat::kIgnition ? AsIgnition(boot) : AsCloudConfig(boot);
    if (text.size() > kLongestBootConfig)
      return TooLarge(host.name.empty() ? "the pool " + host.pool : host.name, text.size(), boot);
    configs_[(host.name.empty() ? "pools/" + host.pool : "hosts/" + host.name) +
             (format_ == BootFormat::kIgnition ? ".ign" : ".yaml")] = std::move(text);
    return {};
  }

  const spec::Spec& spec_;
  BootFormat format_;
  std::string agent_sha256_;
  BootKeys& keys_;
  std::map<std::string, model::Host> hosts_;
  crypto::PrivateKey token_key_;
  std::string first_signer_;
  model::BootConfig common_;
  std::map<std::string, std::string> configs_;
};

}  // namespace

Result<std::map<std::string, std::string>> BootConfigs(const spec::Spec& spec, BootFormat format,
                                                       const std::string& agent_sha256, BootKeys& keys) {
  return Renderer(spec, format, agent_sha256, keys).Render();
}

}  // namespace slipway::render
