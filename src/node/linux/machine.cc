#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <mutex>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "model/helm.h"
#include "model/paths.h"
#include "net/http.h"
#include "net/socket.h"
#include "node/linux/devices.h"
#include "node/linux/facts.h"
#include "node/linux/linux.h"
#include "node/linux/packages.h"
#include "node/linux/paths.h"
#include "node/linux/pods.h"
#include "node/linux/snapshots.h"
#include "node/network/firewall.h"
#include "node/pki/wire.h"

namespace slipway::node {
namespace {

constexpr size_t kMaxHttpClients = 32;
constexpr const char* kPinnedLabel = "io.cri-containerd.pinned=pinned";

class RealMachine final : public Machine {
 public:
  explicit RealMachine(std::string root) : root_(std::move(root)) {}

  Result<model::Facts> ReadFacts() override { return ReadHostFacts(root_); }

  Status LoadModule(const std::string& name, const Context& context) override {
    std::string in_sysfs = name;
    std::ranges::replace(in_sysfs, '-', '_');
    // Not all that is built in shows in /sys/module. modprobe knows the rest, unless the kernel takes no
    // modules.
    if (Exists(root_ + "/sys/module/" + in_sysfs) || !Exists(root_ + "/proc/modules")) return {};
    TRY(RunChecked({"modprobe", "--", name}, context).Within("cannot load the kernel module " + name));
    return {};
  }

  Result<std::string> ReadSysctl(const std::string& name) override {
    TRY_ASSIGN(const std::string value, ReadFile(SysctlPath(name)));
    return Join(Words(value), " ");
  }

  Status WriteSysctl(const std::string& name, const std::string& value) override {
    const Fd fd(open(SysctlPath(name).c_str(), O_WRONLY | O_CLOEXEC));
    if (!fd.valid()) return SystemError("cannot set " + name);
    return WriteAll(fd.get(), value + "\n", Context())
        .Within(fmt::format("cannot set {} to {}", name, value));
  }

  Result<std::vector<std::string>> MissingPackages(const std::vector<std::string>& names,
                                                   const Context& context) override {
    return MissingHostPackages(root_, names, context);
  }
  Status InstallPackages(const std::vector<std::string>& names, const Context& context) override {
    return InstallHostPackages(root_, names, context);
  }
  Status RemovePackages(const std::vector<std::string>& names, const Context& context) override {
    return RemoveHostPackages(root_, names, context);
  }

  Result<DeviceInfo> ExamineDevice(const std::string& device, const Context& context) override {
    return ExamineBlockDevice(root_, device, context);
  }
  Status Format(const model::Disk& disk, const std::string& uuid, const Context& context) override {
    return MakeFilesystem(root_, disk, uuid, context);
  }
  Result<std::string> MountedOn(const std::string& folder, const std::string& device) override {
    return SourceMountedOn(root_, folder, device);
  }

  Status Mount(const model::Disk& disk, const Context& context) override {
    TRY(RunChecked({"mount", "-t", disk.filesystem, root_ + disk.device, root_ + disk.folder}, context));
    return {};
  }

  Status LoadImage(const std::string& archive, const Context& context) override {
    if (import_takes_labels_) {
      const Result<std::string> imported = CtrImages({"import", "--label", kPinnedLabel, archive}, context);
      if (imported.ok()) return {};
      if (imported.error().message.find("flag provided but not defined") == std::string::npos) {
        return imported.error();
      }
      import_takes_labels_ = false;
    }
    // Before containerd 2, which says "unpacking REFERENCE (DIGEST)...done".
    TRY_ASSIGN(const std::string output, CtrImages({"import", "--local", archive}, context));
    bool named = false;
    for (const std::string& line : Lines(output)) {
      const std::vector<std::string> words = Words(line);
      if (words.size() < 2 || words[0] != "unpacking") continue;
      TRY(CtrImages({"label", words[1], kPinnedLabel}, context));
      named = true;
    }
    return named ? Status() : Refused("{} holds no image with a name", archive);
  }

  Status RemovePods(const Context& context) override {
    // Processes, mounts and links have no path that a root could be put before.
    if (!root_.empty()) return Refused("pods can be removed only from a real host");
    return RemovePodsFromHost(context);
  }

  Status SetDetour(const model::Detour& detour, bool on, const Context& context) override {
    if (!root_.empty()) return Refused("only a real host has a firewall");
    return SetDetourRules(detour, on, context);
  }

  backup::JobResult RunBackup(const backup::Job& job, const std::vector<HostPort>& members,
                              const Context& context) override {
    return RunBackupOnHost(root_, job, members, context);
  }
  Status SalvageSnapshot(const std::string& member_folder, const std::string& path,
                         const Context& context) override {
    return SalvageOnHost(root_, member_folder, path, context);
  }
  Status UnpackSnapshot(const backup::Unpacking& how, const Context& context) override {
    return backup::UnpackSnapshot(how, context);
  }

  Result<std::string> RunHelm(const std::vector<std::string>& arguments, const std::string& input,
                              const Context& context) override {
    // Nothing of the login's environment reaches it: not a proxy, and not someone's plugins.
    std::vector<std::string> argv{"env", "-i", "HOME=" + root_ + model::In(model::kRunFolder, "helm"),
                                  "KUBECONFIG=" + root_ + std::string(model::kHelmKubeconfig),
                                  root_ + model::In(model::kBinFolder, "helm")};
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    TRY_ASSIGN(Finished helm, Run(argv, context, input));
    if (helm.status != 0) return Refused("{}", Trim(helm.errors));
    return std::move(helm.output);
  }

  Result<model::Http::Reply> Send(const model::Http& request, const Credentials& credentials,
                                  const Context& context) override {
    net::HttpRequest http{.method = request.method, .target = request.target, .body = request.body};
    if (!request.content_type.empty()) http.headers.emplace_back("Content-Type", request.content_type);
    if (!request.accept.empty()) http.headers.emplace_back("Accept", request.accept);
    const auto client = ClientFor(request.endpoint.address, credentials);
    Result<net::HttpResponse> response = client->Send(http, context);
    if (!response.ok() && request.method == "GET" && net::ClosedBeforeResponse(response.error())) {
      response = client->Send(http, context);
    }
    TRY(response);
    return model::Http::Reply{response->status, std::move(response->body)};
  }

  Result<doc::Value> CallPeer(const model::Peer& peer, const Credentials& identity, std::string_view method,
                              const doc::Value& arguments, const Context& context) override {
    return CallOverTls(peer, identity, method, arguments, context);
  }

  Result<crypto::Certificate> Presented(const HostPort& address, const Credentials& credentials,
                                        const Context& context) override {
    TRY_ASSIGN(const auto stream, ShakeHands(address, credentials, context));
    return stream->PeerCertificate().value_or(crypto::Certificate());
  }

  // `journalctl -u` also shows what root says about a unit.
  void Log(std::string_view component, std::string_view line) override {
    const std::string entry =
        fmt::format("SYSLOG_IDENTIFIER={}\nOBJECT_SYSTEMD_UNIT={}\nMESSAGE={}\n", component,
                    model::UnitOf(component), Join(Lines(Printable(line)), " "));
    sockaddr_un journal{.sun_family = AF_UNIX};
    (root_ + "/run/systemd/journal/socket").copy(journal.sun_path, sizeof journal.sun_path - 1);
    const Fd fd(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    const timeval patience{.tv_sec = 2};
    setsockopt(fd.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    sendto(fd.get(), entry.data(), entry.size(), MSG_NOSIGNAL, reinterpret_cast<const sockaddr*>(&journal),
           sizeof journal);
  }

  Status CanConnect(const HostPort& address, const Context& context) override {
    TRY(net::Connect(address, context));
    return {};
  }

  Status CanConnectToSocket(const std::string& path, const Context& context) override {
    TRY(net::ConnectUnix(root_ + path, context));
    return {};
  }

 private:
  // As in sysctl.d: if the first separator is a dot, dots and slashes trade places.
  std::string SysctlPath(std::string name) const {
    if (name.find('.') < name.find('/')) {
      for (char& letter : name) {
        if (letter == '.' || letter == '/') letter = letter == '.' ? '/' : '.';
      }
    }
    return root_ + "/proc/sys/" + name;
  }

  Result<std::string> CtrImages(const std::vector<std::string>& arguments, const Context& context) const {
    std::vector<std::string> argv{root_ + model::In(model::kBinFolder, "ctr"),
                                  "--address",
                                  std::string(model::kContainerdSocket),
                                  "--namespace",
                                  "k8s.io",
                                  "images"};
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    return RunChecked(argv, context);
  }

  std::shared_ptr<net::HttpClient> ClientFor(const HostPort& address, const Credentials& credentials) {
    const std::string key =
        Join({address.ToString(), credentials.trust, credentials.certificate, credentials.key}, "|");
    const std::lock_guard lock(mutex_);
    if (const auto found = clients_.find(key); found != clients_.end()) return found->second;
    if (clients_.size() >= kMaxHttpClients) clients_.clear();
    std::optional<net::TlsOptions> tls;
    if (!credentials.trust.empty()) {
      tls = {.ca_pem = credentials.trust,
             .certificate_pem = credentials.certificate,
             .key_pem = credentials.key};
    }
    return clients_[key] = std::make_shared<net::HttpClient>(address, std::move(tls));
  }

  std::string root_;
  std::atomic<bool> import_takes_labels_ = true;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<net::HttpClient>> clients_;
};

}  // namespace

std::unique_ptr<Machine> LinuxMachine(std::string root) {
  return std::make_unique<RealMachine>(std::move(root));
}

}  // namespace slipway::node
