#include "render/addons/catalog.h"
#include "render/components.h"
#include "render/images.h"
#include "render/outbound_proxy.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

constexpr std::string_view kHostsFolder = "/etc/containerd/certs.d";
constexpr std::string_view kDockerHub = "registry-1.docker.io";

std::string DataFolder(const model::Host& host) {
  return host.runtime_folder.value_or(std::string(model::kContainerdDataFolder));
}

// Version 2 of the format, which containerd 1.7 reads and 2.x converts as it starts.
std::string Config(Builder& builder, const std::string& runc) {
  // Another plugin's installer expects the usual folders.
  const bool builtin = builder.Get(spec::kNetworkPlugin) == "builtin";
  return fmt::format(
      R"(version = 2
root = {root}
disabled_plugins = ["io.containerd.internal.v1.opt"]

[debug]
  level = {level}

[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = {pause}

[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = {cni_programs}
  conf_dir = {cni_config}

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
  BinaryName = {runc}
  SystemdCgroup = true

[plugins."io.containerd.grpc.v1.cri".registry]
  config_path = {hosts}
)",
      fmt::arg("root", QuotedText(DataFolder(builder.kind()))),
      fmt::arg("level", QuotedText(builder.Get(spec::kContainerdLogLevel))),
      fmt::arg("pause", QuotedText(builder.cluster().Image(builder.reader(), "pause"))),
      fmt::arg("cni_programs", QuotedText(builtin ? kCniProgramFolder : kUsualCniProgramFolder)),
      fmt::arg("hosts", QuotedText(kHostsFolder)),
      fmt::arg("cni_config", QuotedText(builtin ? kCniConfigFolder : "/etc/cni/net.d")),
      fmt::arg("runc", QuotedText(runc)));
}

// Unlike a header in hosts.toml, this also serves a registry that hands out tokens.
void AddCredentials(Builder& builder, model::File& config) {
  std::map<std::string, doc::Value> logins;
  for (const doc::Value& login : builder.Get(spec::kContainerdCredentials)) {
    const std::string host = spec::MemberOf(login, spec::kCredentialHost);
    logins[host == "docker.io" ? std::string(kDockerHub) : host] = login;
  }
  for (const auto& [host, login] : logins) {
    config.mode = 0600;
    config.Append(
        {{.text =
              fmt::format("\n[plugins.\"io.containerd.grpc.v1.cri\".registry.configs.{}.auth]\n  username = "
                          "{}\n  password = ",
                          QuotedText(host), QuotedText(spec::MemberOf(login, spec::kCredentialUsername)))},
         builder.Give(builder.reader().KeyOf(spec::kContainerdCredentials), host, spec::kCredentialPassword,
                      spec::MemberOf(login, spec::kCredentialPassword), QuotedText),
         {.text = "\n"}});
  }
}

// containerd reads these at each pull. With no `server`, the registry itself is the last resort.
void AddMirrors(Builder& builder) {
  std::map<std::string, std::string> files;
  size_t number = 0;
  for (const doc::Value& mirror : builder.Get(spec::kContainerdMirrors)) {
    const std::string registry = spec::MemberOf(mirror, spec::kMirrorRegistry);
    const spec::PlainUrl url = *spec::PlainUrl::Parse(spec::MemberOf(mirror, spec::kMirrorUrl));
    std::string& text = files[registry == "*" ? "_default" : registry];
    text += fmt::format("[host.{}]\n  capabilities = [\"pull\", \"resolve\"]\n",
                        QuotedText(fmt::format("{}://{}{}", url.scheme(), url.authority, url.path)));
    if (!url.path.empty()) text += "  override_path = true\n";
    if (spec::MemberOf(mirror, spec::kMirrorSkipVerify)) text += "  skip_verify = true\n";
    const auto ca = spec::MemberOf(mirror, spec::kMirrorCa);
    if (!ca) continue;
    const std::string name = fmt::format("mirror-ca-{}.crt", ++number);
    const model::Piece content =
        builder.Give(builder.reader().KeyOf(spec::kContainerdMirrors), name, spec::kMirrorCa, *ca);
    text += fmt::format("  ca = {}\n",
                        QuotedText(builder.AddFile({.path = name, .content = {content}, .restarts = false})));
  }
  // A node does not ask the cluster's DNS.
  if (const auto own = OwnRegistryOf(builder.cluster().spec)) {
    builder.Note("addons.registry", own->name.ToString());
    files[own->name.ToString()] += fmt::format("[host.{}]\n  capabilities = [\"pull\", \"resolve\"]\n",
                                               QuotedText(own->address.Url("http")));
  }
  for (const auto& [registry, text] : files) {
    builder.AddFile({.path = fmt::format("{}/{}/hosts.toml", kHostsFolder, registry),
                     .content = {{.text = text}},
                     .restarts = false,
                     .foreign = true});
  }
}

}  // namespace

void DescribeContainerd(Builder& builder) {
  for (const model::Artifact& artifact : builder.cluster().layout.catalog.artifacts) {
    if (IsImageFor(builder.cluster(), builder.kind(), artifact))
      builder.component().images.push_back(artifact);
  }
  const bool flatcars = builder.Get(spec::kFlatcarContainerd) == "flatcar";
  if (!flatcars) builder.AddProgram("containerd", "containerd-shim-runc-v2", Builder::kWhileRunning);
  builder.AddProgram("containerd", "ctr", Builder::kWhileRunning);
  const std::string runc = builder.AddProgram("runc", "runc", Builder::kWhileRunning);
  model::File config{.path = "config.toml", .content = {{.text = Config(builder, runc)}}};
  AddCredentials(builder, config);
  AddMirrors(builder);
  Unit unit{
      .description = "containerd",
      .command = {flatcars ? "/usr/bin/containerd" : builder.AddProgram("containerd", "containerd"),
                  "--config=" + builder.AddFile(config)},
      .service_lines =
          {fmt::format("Environment=PATH={}:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
                       model::kBinFolder),
           "# A power cut leaves these empty for new pods, which could then never start again.",
           R"(ExecStartPre=-/bin/sh -c "! test -d /var/lib/cni/results || find /var/lib/cni/results -type f -empty -delete")",
           "# Pods outlive a restart.", "KillMode=process", "Delegate=yes", "TasksMax=infinity",
           "LimitNPROC=infinity", "OOMScoreAdjust=-999"},
      .data_folders = {DataFolder(builder.kind())}};
  AddProxyEnvironment(builder, unit, {});
  builder.AddService(unit, {.kind = model::ProbeKind::kSocket, .path = std::string(model::kContainerdSocket)},
                     {});
}

}  // namespace slipway::render
