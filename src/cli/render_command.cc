// render.
#include <fcntl.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/assets.h"
#include "cli/boot_folder.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/new_files.h"
#include "cli/terminal.h"
#include "doc/codec.h"
#include "observe/desire.h"
#include "render/render.h"

namespace slipway::cli {
namespace {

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

Result<int> Render(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  TRY_ASSIGN(const auto index, OfflineIndex(spec, context));
  TRY_ASSIGN(const model::Desired desired, observe::DesireOffline(spec, {}, index));
  if (options.out.empty()) return Refused("--out needs the name of a folder");
  const auto format = doc::EnumNamed<render::BootFormat>(options.boot_format);
  if (format) TRY(CheckCanBoot(spec));
  TRY(ClearRendered(options.out));
  const auto files = render::RenderedFiles(desired);
  for (const auto& [path, content] : files) {
    TRY(context.Check());
    TRY(WriteRendered(options.out + "/" + path, content));
  }
  Print(fmt::format("Wrote {} for {} to {}\n", Counted(files.size(), "file"),
                    Counted(desired.hosts.size(), "host"), options.out));
  if (format) {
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
