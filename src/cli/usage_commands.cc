// Commands that describe the command line itself.
#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "cli/usage/completion.h"
#include "cli/usage/help.h"
#include "cli/usage/manual.h"
#include "clients/own_agent.h"

namespace slipway::cli {

Result<int> Help(const Options& options, const Context& /*context*/) {
  const Command program = DescribeCommandLine();
  if (!options.subject.empty() && program.Find(options.subject) == nullptr)
    return Refused("{}", ExplainMistake(program, {options.subject}, "it is not a command"));
  Print(HelpText(program, {options.subject}));
  return 0;
}

Result<int> Completion(const Options& options, const Context& /*context*/) {
  Print(CompletionScript(options.subject));
  return 0;
}

Result<int> Manual(const Options& /*options*/, const Context& /*context*/) {
  // Never today's date, so that a package can be made again.
  const auto seconds = ParseInteger(EnvironmentVariable("SOURCE_DATE_EPOCH").value_or(""));
  const std::string time = seconds ? FormatTime(*seconds) : "";
  Print(ManualPage(DescribeCommandLine(), clients::SlipwayVersion(), time.substr(0, time.find('T'))));
  return 0;
}

}  // namespace slipway::cli
