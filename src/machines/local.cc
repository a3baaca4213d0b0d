#include "machines/local.h"

#include "lab/lab.h"

namespace slipway::machines {
namespace {

class LocalProvider final : public Provider {
 public:
  LocalProvider(const spec::Spec& spec, clients::ArtifactSource& artifacts)
      : spec_(spec), artifacts_(artifacts), lab_(lab::Lab::Named(spec.Get(spec::kName))) {}

  clients::SshTarget SshTo(const std::string& address) const override { return {lab_.SshCommand(), address}; }

  Result<std::optional<std::map<std::string, model::Machine>>> List(const Context& /*context*/) override {
    TRY_ASSIGN(const auto listed, lab_.List());
    std::map<std::string, model::Machine> machines;
    for (const lab::Machine& machine : listed) {
      machines[machine.spec.name] = {machine.spec.name, machine.spec.addresses, machine.running};
    }
    return machines;
  }

  Status Start(const model::Host& host, const Context& context) override {
    lab::MachineSpec wanted{host.name, host.addresses, spec_.Get(spec::kMachinesLocalMemory)};
    TRY_ASSIGN(const auto listed, lab_.List());
    for (const lab::Machine& machine : listed) {
      if (machine.spec.name == host.name) wanted = machine.spec;
    }
    TRY_ASSIGN(const lab::Images images, FindImages(context));
    TRY(lab_.EnsureNetwork(spec_.Get(spec::kMachinesLocalNetwork), context));
    return lab_.Start(wanted, images, context);
  }

  Status Delete(const std::string& name, const Context& context) override {
    return lab_.Remove(name, context);
  }
  Status DeleteAll(const Context& context) override { return lab_.Destroy(context); }

  Result<std::optional<HostPort>> PublishedApi(const Context& /*context*/) override {
    TRY_ASSIGN(const std::optional<int> port, lab_.ApiPort());
    return port ? std::optional(HostPort{"127.0.0.1", *port}) : std::nullopt;
  }

  Status PublishApi(const std::vector<HostPort>& servers, const Context& context) override {
    TRY(lab_.EnsureApiForwarder(servers, context));
    return {};
  }

 private:
  // From the artifact source if it has them, or else as `./dev artifacts` left them in the cache.
  Result<lab::Images> FindImages(const Context& context) {
    TRY_ASSIGN(const auto index, artifacts_.Index(context));
    lab::Images images;
    for (const model::Artifact& artifact : index) {
      if (artifact.component != "lab") continue;
      TRY_ASSIGN(const std::string path, artifacts_.Fetch(artifact, context));
      if (artifact.name == "kernel") {
        images.kernel = path;
      } else if (artifact.name == "initramfs") {
        images.initramfs = path;
      } else {
        images.root = path;
      }
    }
    if (images.kernel.empty() || images.root.empty()) return lab::CachedImages();
    return images;
  }

  spec::Spec spec_;
  clients::ArtifactSource& artifacts_;
  lab::Lab lab_;
};

}  // namespace

std::unique_ptr<Provider> OpenLocalProvider(const spec::Spec& spec, clients::ArtifactSource& artifacts) {
  return std::make_unique<LocalProvider>(spec, artifacts);
}

}  // namespace slipway::machines
