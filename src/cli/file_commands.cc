// validate, explain and schema: what the settings' declarations say.
#include "base/text.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "render/layout.h"
#include "spec/explain.h"
#include "spec/load.h"
#include "spec/schema.h"

namespace slipway::cli {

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

}  // namespace slipway::cli
