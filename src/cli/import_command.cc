// From another tool's files to a cluster file.
#include <algorithm>
#include <array>

#include "base/diagnostic.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/import_view.h"
#include "import/formats.h"

namespace slipway::cli {
namespace {

struct Format {
  std::string_view name;
  Result<imports::Imported> (*read)(const std::string& path);
};

constexpr auto kFormats = std::to_array<Format>({
    {"etcd-env", imports::ImportEtcdEnv},
    {"hcloud-k8s", imports::ImportHcloudK8s},
    {"kubeadm", imports::ImportKubeadm},
    {"kubespray", imports::ImportKubespray},
    {"okd", imports::ImportOkd},
    {"tf-kube-ignition", imports::ImportTfKubeIgnition},
    {"typhoon", imports::ImportTyphoon},
});

}  // namespace

Result<int> Import(const Options& options, const Context& /*context*/) {
  const auto* format = std::ranges::find(kFormats, options.subject, &Format::name);
  if (format == kFormats.end()) {
    std::vector<std::string> names;
    names.reserve(kFormats.size());
    for (const Format& known : kFormats) names.emplace_back(known.name);
    return Refused("there is no format {}\nhint: the formats are {}", Quoted(options.subject),
                   Join(names, ", "));
  }
  TRY_ASSIGN(const imports::Imported imported, format->read(options.from));
  ShowImported(imported, options.json());
  return 0;
}

}  // namespace slipway::cli
