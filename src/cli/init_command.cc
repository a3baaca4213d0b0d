// init.
#include "base/files.h"
#include "cli/backups.h"
#include "cli/commands.h"
#include "cli/new_files.h"
#include "cli/terminal.h"
#include "clients/artifact_source.h"
#include "model/pki.h"
#include "render/versions.h"
#include "spec/load.h"
#include "spec/starter.h"

namespace slipway::cli {
namespace {

Result<Version> NewestKubernetes(const Context& context) {
  const std::optional<std::string> location = EnvironmentVariable("SLIPWAY_ARTIFACTS");
  auto newest = clients::OpenArtifactSource(location.value_or(""), clients::DefaultCacheFolder())
                    ->NewestKubernetes(context.WithTimeout(15s));
  if (newest.ok() || location || newest.Is(ErrorKind::kCancelled)) return newest;
  Say(fmt::format("warning: cannot ask upstream for the newest Kubernetes: {}\n", newest.error().message),
      Colour::kYellow);
  return render::PinnedKubernetes();
}

std::string_view BeforePlanning(const std::string& provider) {
  if (provider == "ssh") return "put your hosts' addresses in the file, and run ";
  return provider == "hetzner" ? "name your SSH key in the file, put an API token in HCLOUD_TOKEN, and run "
                               : "";
}

}  // namespace

Result<int> Init(const Options& options, const Context& context) {
  TRY(CheckIsNew(options.file));
  spec::Starter starter{options.name, model::MakeClusterId(), render::PinnedKubernetes(), options.provider};
  if (const auto loaded = spec::LoadText(StarterFile(starter), options.file); !loaded.spec) {
    const LocatedDiagnostic mistake = loaded.diagnostics.Sorted().front();
    // Its message starts with the key, which is `name` too.
    return Refused("--{}\nhint: {}", mistake.message, mistake.hint);
  }
  TRY_ASSIGN(starter.kubernetes_version, NewestKubernetes(context));
  if (!spec::LoadText(StarterFile(starter)).spec) {
    Say(fmt::format("warning: this Slipway does not know Kubernetes {}\n",
                    starter.kubernetes_version.ToString()),
        Colour::kYellow);
    starter.kubernetes_version = render::PinnedKubernetes();
  }
  const std::string key_file = UsualKeyPath(options.file, options.name);
  TRY_ASSIGN(starter.backup_recipient, MakeBackupKey(key_file));
  TRY(WriteFileAtomically(options.file, StarterFile(starter), 0644));
  Print(fmt::format(
      "Wrote {}, for Kubernetes {}.\nOnly {} opens its backups. Keep that somewhere safe, off this "
      "computer and out of version control.\nNext: {}slipway plan{}\n",
      options.file, starter.kubernetes_version.ToString(), key_file, BeforePlanning(options.provider),
      options.file == Options().file ? "" : " -f " + options.file));
  return 0;
}

}  // namespace slipway::cli
