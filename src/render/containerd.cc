#include "doc/json.h"
#include "render/components.h"

namespace slipway::render {
namespace {

// JSON's strings are also TOML's.
std::string Toml(std::string_view text) { return doc::ToJson(text); }

// Version 2 of the format, which containerd 1.7 reads and 2.x converts as it starts.
std::string Config(Builder& builder, const std::string& runc) {
  const Cluster& cluster = builder.cluster();
  return fmt::format(R"(version = 2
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
  config_path = "/etc/containerd/certs.d"
)",
                     fmt::arg("root", Toml(model::kContainerdDataFolder)),
                     fmt::arg("level", Toml(builder.Get(spec::kContainerdLogLevel))),
                     fmt::arg("pause", Toml(cluster.Image("pause", cluster.release.pause_image))),
                     fmt::arg("cni_programs", Toml(kCniProgramFolder)),
                     fmt::arg("cni_config", Toml(kCniConfigFolder)), fmt::arg("runc", Toml(runc)));
}

}  // namespace

void DescribeContainerd(Builder& builder) {
  const model::Host& host = builder.host();
  for (const model::Artifact& artifact : builder.cluster().layout.catalog.artifacts) {
    if (artifact.image.empty() || artifact.arch != host.arch) continue;
    // CoreDNS keeps off the control plane wherever there is a worker.
    if (artifact.component == "coredns" && builder.cluster().has_workers && !host.Has(model::Role::kWorker))
      continue;
    builder.component().images.push_back(artifact);
  }
  builder.AddProgram("containerd", "containerd-shim-runc-v2", Builder::kWhileRunning);
  builder.AddProgram("containerd", "ctr", Builder::kWhileRunning);
  const std::string runc = builder.AddProgram("runc", "runc", Builder::kWhileRunning);
  builder.AddService(
      {.description = "containerd",
       .command = {builder.AddProgram("containerd", "containerd"),
                   "--config=" + builder.AddFile("config.toml", Config(builder, runc))},
       .service_lines =
           {fmt::format("Environment=PATH={}:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
                        model::kBinFolder),
            "# Pods outlive a restart.", "KillMode=process", "Delegate=yes", "TasksMax=infinity",
            "LimitNPROC=infinity", "OOMScoreAdjust=-999"}},
      {.kind = model::ProbeKind::kSocket, .path = std::string(model::kContainerdSocket)}, {});
}

}  // namespace slipway::render
