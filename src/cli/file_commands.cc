// Commands that touch no host.
#include <fcntl.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/assets.h"
#include "cli/backups.h"
#include "cli/boot_folder.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/new_files.h"
#include "cli/terminal.h"
#include "doc/codec.h"
#include "model/pki.h"
#include "observe/desire.h"
#include "render/layout.h"
#include "render/render.h"
#include "render/versions.h"
#include "spec/explain.h"
#include "spec/load.h"
#include "spec/schema.h"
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
  return provider == "hetzner" ? "put an API token in HCLOUD_TOKEN, and run " : "";
}

// A host that has left the file must leave the folder too, but nothing that the user made may go.
Status ClearRendered(const std::string& folder) {
  const std::string marker = folder + "/.slipway-render";
  for (const char* part : {"/hosts", "/addons"}) {
    if (Exists(folder + part) && !Exists(marker)) {
      return Refused("{}{} exists and was not written by `slipway render`; choose another folder", folder,
                     part);
    }
  }
  TRY(WriteFileAtomically(marker, "format: 1\n", 0644));
  TRY(RemoveAll(folder + "/hosts"));
  return RemoveAll(folder + "/addons");
}

// With no flush: there may be a hundred thousand, and all can be made again.
Status WriteRendered(const std::string& path, const std::string& content) {
  TRY(MakeDirectories(ParentOf(path)));
  const Fd fd(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (!fd.valid()) return SystemError("cannot write " + path);
  return WriteAll(fd.get(), content, Context()).Within(path);
}

}  // namespace

Result<int> Init(const Options& options, const Context& context) {
  TRY(CheckIsNew(options.file));
  spec::Starter starter{options.name, model::MakeClusterId(), render::PinnedKubernetes(), options.provider};
  if (const auto loaded = spec::LoadText(StarterFile(starter), options.file); !loaded.spec) {
    return Refused("--name: {}", loaded.diagnostics.Sorted().front().message);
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

Result<int> Validate(const Options& options, const Context& /*context*/) {
  if (options.json()) {
    const spec::LoadResult loaded = spec::LoadFile(options.file);
    PrintJson(spec::DiagnosticsAsJson(loaded.diagnostics));
    return loaded.spec ? 0 : 1;
  }
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  Print(fmt::format("{} is valid: the cluster {}, with {}\n", options.file, spec.Get(spec::kName),
                    Counted(render::ListedHosts(spec).size(), "host")));
  return 0;
}

Result<int> Explain(const Options& options, const Context& /*context*/) {
  if (options.json()) {
    TRY_ASSIGN(const doc::Value explained, spec::ExplainAsJson(options.subject));
    PrintJson(explained);
  } else {
    TRY_ASSIGN(const std::string explained, spec::Explain(options.subject));
    Print(explained);
  }
  return 0;
}

Result<int> Schema(const Options& /*options*/, const Context& /*context*/) {
  PrintJson(spec::JsonSchema());
  return 0;
}

Result<int> Render(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  TRY_ASSIGN(const auto index, OfflineIndex(spec, context));
  TRY_ASSIGN(const model::Desired desired, observe::DesireOffline(spec, {}, index));
  if (options.out.empty()) return Refused("--out needs the name of a folder");
  TRY(ClearRendered(options.out));
  const auto files = render::RenderedFiles(desired);
  for (const auto& [path, content] : files) {
    TRY(context.Check());
    TRY(WriteRendered(options.out + "/" + path, content));
  }
  Print(fmt::format("Wrote {} for {} to {}\n", Counted(files.size(), "file"),
                    Counted(desired.hosts.size(), "host"), options.out));
  if (const auto format = doc::EnumNamed<render::BootFormat>(options.boot_format)) {
    TRY_ASSIGN(const size_t configs, WriteBootFolder(spec, *format, options.out + "/boot"));
    Print(fmt::format(
        "Wrote {} to {}/boot, which is secret. Keep its keys.json: configs for more hosts need it\n",
        Counted(configs, "boot config"), options.out));
  }
  if (!options.assets) return 0;
  const std::string folder = options.out + "/assets";
  TRY_ASSIGN(const size_t written, WriteAssets(spec, desired, folder, context));
  Print(fmt::format("Wrote {} to {}, which is secret\n", Counted(written, "file"), folder));
  return 0;
}

}  // namespace slipway::cli
