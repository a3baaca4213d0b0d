#include "render/static_pod.h"

#include "base/text.h"
#include "model/traits.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

constexpr int kNodeCriticalPriority = 2000001000;

// The kubelet would expand $(NAME).
std::string Unexpanded(std::string_view text) { return Join(Split(text, '$'), "$$"); }

void Mount(doc::Value& pod, doc::Value& container, const std::string& path, std::string_view type,
           bool read_only) {
  const std::string name = fmt::format("host-{}", pod["volumes"].list().size());
  pod.Member("volumes").Append(
      Object({{"name", name}, {"hostPath", Object({{"path", path}, {"type", type}})}}));
  container.Member("volumeMounts")
      .Append(Object({{"name", name}, {"mountPath", path}, {"readOnly", read_only}}));
}

doc::Value Manifest(Builder& builder, const Server& server) {
  const std::string& name = builder.component().name;
  doc::Value container = Object({{"name", name},
                                 {"image", builder.cluster().Image(builder.reader(), name)},
                                 {"imagePullPolicy", builder.Get(spec::kArtifactsImagePullPolicy)},
                                 {"resources", Object({{"requests", Object({{"cpu", "100m"}})}})}});
  for (const std::string& word : server.unit.command) container.Member("command").Append(Unexpanded(word));
  for (const auto& [variable, value] : server.unit.environment) {
    container.Member("env").Append(Object({{"name", variable}, {"value", Unexpanded(value)}}));
  }
  // The unit starts it again, as a new pod.
  doc::Value pod = Object({{"restartPolicy", "Never"},
                           {"hostNetwork", true},
                           {"priority", kNodeCriticalPriority},
                           {"priorityClassName", "system-node-critical"},
                           {"terminationGracePeriodSeconds", server.stop_timeout / 1s}});
  Mount(pod, container, ConfigPath(name), "Directory", true);
  // The folder and not each file, so that a renewed certificate is seen.
  Mount(pod, container, std::string(model::kLeafFolder), "Directory", true);
  for (const std::string& folder : server.written_folders)
    Mount(pod, container, folder, "DirectoryOrCreate", false);
  for (const model::File& file : builder.component().files) {
    if (file.foreign) Mount(pod, container, file.path, "File", true);
  }
  pod.Set("containers", Array({container}));
  const doc::Value labels = Object({{"component", name}, {"tier", "control-plane"}});
  return Object({{"apiVersion", "v1"},
                 {"kind", "Pod"},
                 {"metadata", Object({{"name", name}, {"namespace", "kube-system"}, {"labels", labels}})},
                 {"spec", pod}});
}

}  // namespace

void AddServer(Builder& builder, Server server, model::Probe health, std::vector<int> ports) {
  Unit& unit = server.unit;
  const std::string& name = builder.component().name;
  if (builder.Get(server.run_as) == "pod") {
    builder.TakeUsersFiles(Join(unit.command, " "));
    const std::string manifest = builder.AddYaml("pod.yaml", Manifest(builder, server));
    builder.component().traits.emplace(model::kPodTrait, "true");
    builder.component().traits.emplace(model::kVersionTrait, builder.NoteVersion(server.release));
    unit.command = {model::In(model::kBinFolder, "slipway"), "node", "pod", manifest};
    unit.environment.clear();
    unit.after.insert(unit.after.end(), {"containerd.service", "kubelet.service"});
    unit.service_lines.push_back(fmt::format("ExecStopPost=rm -f {}/{}.yaml", model::kStaticPodFolder, name));
    server.stop_timeout += 10s;
  } else {
    unit.command.front() = builder.AddProgram(server.release, name);
  }
  if (server.stop_timeout != 90s) {
    unit.service_lines.insert(unit.service_lines.begin(),
                              fmt::format("TimeoutStopSec={}", server.stop_timeout / 1s));
  }
  unit.confined = true;
  builder.AddService(std::move(unit), std::move(health), std::move(ports));
}

}  // namespace slipway::render
