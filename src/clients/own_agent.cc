#include "clients/own_agent.h"

#include <filesystem>
#include <mutex>

#include "crypto/digest.h"

namespace slipway::clients {
namespace {

#if defined(__aarch64__)
constexpr std::string_view kOwnArch = "arm64";
#else
constexpr std::string_view kOwnArch = "amd64";
#endif
// Not its path, which may name a newer build by now.
constexpr const char* kOwnExecutable = "/proc/self/exe";

class OwnAgentSource final : public ArtifactSource {
 public:
  explicit OwnAgentSource(std::unique_ptr<ArtifactSource> source) : source_(std::move(source)) {}

  Result<std::vector<model::Artifact>> Index(const Context& context) override {
    return source_->Index(context);
  }
  Result<Version> NewestKubernetes(const Context& context) override {
    return source_->NewestKubernetes(context);
  }

  Result<model::Artifact> Describe(const model::Artifact& wanted, const Context& context) override {
    if (!IsOwn(wanted)) return source_->Describe(wanted, context);
    const std::scoped_lock held(mutex_);
    if (own_.sha256.empty()) {
      own_ = wanted;
      std::error_code ignored;
      own_.size = static_cast<std::int64_t>(std::filesystem::file_size(kOwnExecutable, ignored));
      TRY_ASSIGN(own_.sha256, crypto::Sha256OfFile(kOwnExecutable));
    }
    return own_;
  }

  Result<std::string> Fetch(const model::Artifact& artifact, const Context& context) override {
    if (IsOwn(artifact)) return kOwnExecutable;
    return source_->Fetch(artifact, context);
  }

  bool IsBundle() const override { return source_->IsBundle(); }

 private:
  static bool IsOwn(const model::Artifact& artifact) {
    return artifact.component == kAgent && artifact.arch == kOwnArch;
  }

  std::unique_ptr<ArtifactSource> source_;
  std::mutex mutex_;
  model::Artifact own_;
};

}  // namespace

std::string_view SlipwayVersion() { return SLIPWAY_VERSION; }

model::Artifact AgentFor(const std::string& arch) {
  return {.component = std::string(kAgent),
          .version = SLIPWAY_VERSION,
          .arch = arch,
          .name = std::string(kAgent)};
}

std::unique_ptr<ArtifactSource> WithOwnAgent(std::unique_ptr<ArtifactSource> source) {
  return std::make_unique<OwnAgentSource>(std::move(source));
}

AgentFinder AgentsFrom(ArtifactSource& source) {
  return [&source](const std::string& arch, const Context& context) -> Result<AgentFile> {
    TRY_ASSIGN(
        const model::Artifact agent,
        source.Describe(AgentFor(arch), context)
            .Within(fmt::format(
                "this host needs an {} build of Slipway, as the component `slipway` of an artifact folder",
                arch)));
    TRY_ASSIGN(const std::string path, source.Fetch(agent, context));
    return AgentFile{path, agent.sha256};
  };
}

}  // namespace slipway::clients
