#include "clients/artifact_upstream.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.h"
#include "crypto/digest.h"

namespace slipway::clients {
namespace {

// In the patterns, {0} is the version, {1} the architecture and {2} the program's name.
struct Release {
  std::string_view component;
  std::string_view programs;
  std::string_view folder;
  std::string_view file;
  std::string_view checksum;  // Appended to the file's name if it starts with a dot, else beside the file.
  std::optional<std::string_view> folder_in_archive;
};

constexpr std::array kReleases{
    Release{.component = "kubernetes",
            .programs = "kube-apiserver kube-controller-manager kube-scheduler kubelet kube-proxy kubectl",
            .folder = "dl.k8s.io/release/v{0}/bin/linux/{1}/",
            .file = "{2}",
            .checksum = ".sha256"},
    Release{.component = "etcd",
            .programs = "etcd etcdctl etcdutl",
            .folder = "github.com/etcd-io/etcd/releases/download/v{0}/",
            .file = "etcd-v{0}-linux-{1}.tar.gz",
            .checksum = "SHA256SUMS",
            .folder_in_archive = "etcd-v{0}-linux-{1}/"},
    // The static build, which does not depend on the host's glibc.
    Release{.component = "containerd",
            .programs = "containerd containerd-shim-runc-v2 ctr",
            .folder = "github.com/containerd/containerd/releases/download/v{0}/",
            .file = "containerd-static-{0}-linux-{1}.tar.gz",
            .checksum = ".sha256sum",
            .folder_in_archive = "bin/"},
    Release{.component = "runc",
            .programs = "runc",
            .folder = "github.com/opencontainers/runc/releases/download/v{0}/",
            .file = "runc.{1}",
            .checksum = "runc.sha256sum"},
    Release{.component = "cni-plugins",
            .programs = "bridge host-local loopback portmap",
            .folder = "github.com/containernetworking/plugins/releases/download/v{0}/",
            .file = "cni-plugins-linux-{1}-v{0}.tgz",
            .checksum = ".sha256",
            .folder_in_archive = ""},
    Release{.component = "helm",
            .programs = "helm",
            .folder = "get.helm.sh/",
            .file = "helm-v{0}-linux-{1}.tar.gz",
            .checksum = ".sha256",
            .folder_in_archive = "linux-{1}/"},
    Release{.component = "node-exporter",
            .programs = "node_exporter",
            .folder = "github.com/prometheus/node_exporter/releases/download/v{0}/",
            .file = "node_exporter-{0}.linux-{1}.tar.gz",
            .checksum = "sha256sums.txt",
            .folder_in_archive = "node_exporter-{0}.linux-{1}/"},
};

bool FitsInAPath(std::string_view word) {
  return !word.empty() && !word.starts_with('.') &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string_view::npos;
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

Result<UpstreamFile> FindUpstream(const model::Artifact& wanted) {
  const auto* release = std::ranges::find(kReleases, wanted.component, &Release::component);
  if (release == kReleases.end() || !Contains(Words(release->programs), wanted.name)) {
    return NotFound("only a folder or mirror with an index.json can supply it");
  }
  if (!FitsInAPath(wanted.version) || !FitsInAPath(wanted.arch))
    return Refused("that is not a version and an architecture");
  const auto fill = [&wanted](std::string_view pattern) {
    return fmt::format(fmt::runtime(pattern), wanted.version, wanted.arch, wanted.name);
  };
  UpstreamFile file{.path = fill(release->folder) + fill(release->file)};
  file.checksum_path =
      (release->checksum.starts_with('.') ? file.path : fill(release->folder)) + fill(release->checksum);
  if (release->folder_in_archive) {
    const std::string folder = fill(*release->folder_in_archive);
    for (const std::string& program : Words(release->programs)) file.members.push_back(folder + program);
    file.member = folder + wanted.name;
  }
  return file;
}

Result<std::string> FindChecksum(std::string_view checksums, std::string_view path) {
  if (std::string bare = Lower(Trim(checksums)); crypto::IsSha256(bare)) return bare;
  for (const std::string& line : Lines(checksums)) {
    const std::vector<std::string> words = Words(line);
    if (words.size() != 2 || !crypto::IsSha256(Lower(words[0]))) continue;
    // sha256sum puts a star before the name of a file that it read as binary.
    const std::string_view name = std::string_view(words[1]).substr(words[1].starts_with('*') ? 1 : 0);
    if (BaseName(name) == BaseName(path)) return Lower(words[0]);
  }
  return Refused("it has no SHA-256 checksum for {}", BaseName(path));
}

}  // namespace slipway::clients
