#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/usage/completion.h"
#include "cli/usage/help.h"
#include "cli/usage/manual.h"
#include "spec/explain.h"
#include "support/testing.h"

namespace slipway::cli {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Strings = std::vector<std::string>;

const Command& Program() {
  static const Command program = DescribeCommandLine();
  return program;
}

// The kind, and then the words without their meanings.
Strings Offered(const std::string& line) {
  Strings offered;
  for (const std::string& answer : Lines(Complete(Program(), Split(line, ' '))))
    offered.push_back(answer.substr(0, answer.find('\t')));
  return offered;
}

TEST(Completion, OffersWhatCanComeNext) {
  const std::vector<std::pair<std::string, Strings>> cases{
      {"pl", {"words", "plan"}},
      {"-f plan ap", {"words", "apply"}},
      {"nonsense ", {"words"}},
      {"plan --de", {"words", "--detailed-exitcode"}},
      {"plan -o ", {"words", "text", "json", "markdown"}},
      {"plan --output=m", {"words", "--output=markdown"}},
      {"plan --from ", {"files"}},
      {"plan --file=", {"files"}},
      {"render --out ", {"folders"}},
      {"init --name ", {"words"}},
      {"apply --allow replace,d", {"words", "replace,delete"}},
      {"apply --yes ", {"files"}},
      {"backup -o json v", {"words", "verify"}},
      {"backup verify ", {"files"}},
      {"kubeconfig --merge ", {"files"}},
      {"kubeconfig --merge --tt", {"words", "--ttl"}},
      {"lab --name dev power-of", {"words", "power-off"}},
      {"ssh cp-1 -- --", {"words"}},
      {"explain kubelet.maxPo", {"words", "kubelet.maxPods"}},
      {"import ty", {"words", "typhoon"}},
      {"import okd ", {"files"}},
      {"help rot", {"words", "rotate"}},
  };
  for (const auto& [line, expected] : cases) EXPECT_EQ(Offered(line), expected) << line;
}

TEST(Completion, OffersTheHostsOfTheNamedFile) {
  for (const std::string line : {"ssh -f examples/ssh.yaml w", "--file=examples/ssh.yaml logs w",
                                 "-fexamples/ssh.yaml lab wipe cp-1 w"})
    EXPECT_THAT(Offered(line), ElementsAre("words", "worker-1", "worker-2")) << line;
  EXPECT_THAT(Offered("ssh -f README.md "), ElementsAre("words"));
}

TEST(Completion, OffersOnlyKeysThatExplainKnows) {
  const Strings offered = Offered("explain ");
  EXPECT_THAT(offered, Contains("pools.NAME.hosts.address"));
  for (size_t i = 1; i < offered.size(); ++i) EXPECT_OK(spec::Explain(offered[i]));
}

RC_GTEST_PROP(Completion, AnswersAnyWordsWithWhatContinuesTheLast, ()) {
  const auto word =
      rc::gen::element<std::string>("", "-", "--", "-f", "--file", "--file=", "-o", "--output=", "=", ",",
                                    "--merge", "--allow", "lab", "wipe", "apply", "kubeconfig", "r");
  const auto words = *rc::gen::nonEmpty(rc::gen::resize(6, rc::gen::container<Strings>(word)));
  const Strings lines = Lines(Complete(Program(), words));
  RC_ASSERT(slipway::Contains(Strings{"words", "files", "folders"}, lines.at(0)));
  for (size_t i = 1; i < lines.size(); ++i) RC_ASSERT(lines[i].starts_with(words.back()));
  RC_ASSERT(!ExplainMistake(Program(), words, "refused").empty());
}

TEST(Help, NamesEachValueAndListsItsChoices) {
  const Command command{
      .path = "slipway paint",
      .summary = "Paint hosts",
      .options = {{.flags = {"--out"}, .value = "DIR", .summary = "Where", .required = true},
                  {.flags = {"-c", "--coat"}, .value = "COAT", .choices = {"one", "two"}, .summary = "How"},
                  {.flags = {"--log"}, .value = "FILE", .summary = "Log it", .value_is_optional = true}},
      .positions = {{.value = "COLOUR", .choices = {"red", "blue"}, .summary = "Which", .required = true},
                    {.value = "HOST", .summary = "What", .repeats = true}}};
  EXPECT_EQ(HelpText(command), R"(Paint hosts

Usage: slipway paint COLOUR [HOST...] --out DIR [OPTION...]

Arguments:
  COLOUR  Which. One of red or blue
  HOST    What

Options:
  --out DIR           Where
  -c, --coat one|two  How
  --log [FILE]        Log it
  -h, --help          Show this help
)");
}

TEST(Help, ReadsTheDeclaration) {
  const Command& logs = *Program().Find("logs");
  EXPECT_EQ(logs.Synopsis(), "slipway logs [HOST] [SERVICE...] [OPTION...]");
  EXPECT_EQ(logs.Option("--bundle")->Label(), "--bundle [FILE]");
  EXPECT_EQ(logs.Option("-n")->Label(), "-n, --lines N");
  EXPECT_EQ(logs.Option("--follow")->Label(), "--follow");
  EXPECT_EQ(Program().Find("bundle")->Synopsis(), "slipway bundle --out FILE [OPTION...]");
}

TEST(Help, SaysWhatWasProbablyMeant) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"aply --yes", "there is no command 'aply'\nhint: did you mean `slipway apply`?"},
      {"frobnicate", "there is no command 'frobnicate'\nhint: `slipway --help` lists them"},
      {"upgrade 1.34.3",
       "there is no command 'upgrade'\nhint: edit kubernetes.version in the file, and run `slipway apply`"},
      {"status --json", "`slipway status` has no option --json\nhint: give -o json"},
      {"logs --json", "`slipway logs` has no option --json\nhint: `slipway logs --help` lists them"},
      {"ssh cp-1 ls -l", "`slipway ssh` did not expect 'ls'\nhint: a command for the host goes after --"},
      {"init prod", "`slipway init` did not expect 'prod'\nhint: name the cluster with --name"},
      {"plan --token secret", "`slipway plan` has no option --token\nhint: `slipway plan --help` lists them"},
      {"apply --yess", "`slipway apply` has no option --yess\nhint: did you mean --yes?"},
      {"-o json plan", "`slipway` has no option -o\nhint: it goes after the command"},
      {"reboot --dry-run",
       "`slipway reboot` has no option --dry-run\nhint: --plan only shows what would be done"},
      {"plan --token=secret", "`slipway plan` has no option --token\nhint: `slipway plan --help` lists them"},
      {"plan prod.yaml", "`slipway plan` did not expect 'prod.yaml'\nhint: name the cluster file with -f"},
      {"plan -f", "--file needs a value\nhint: -f, --file FILE: The cluster file (default cluster.yaml)"},
      {"completion",
       "SHELL is required: bash, zsh or fish\nusage: slipway completion SHELL\nhint: see `slipway completion "
       "--help`"},
  };
  for (const auto& [line, expected] : cases)
    EXPECT_EQ(ExplainMistake(Program(), Words(line), "SHELL is required"), expected);
}

TEST(Manual, KeepsTextFromBeingRoff) {
  const Command program{.path = "slipway",
                        .commands = {{.path = "slipway odd", .summary = ".so `a-b` in 'C:\\x'\n.bp"}}};
  EXPECT_THAT(ManualPage(program, "1.2.3", ""),
              HasSubstr("\n\\&.so \\fBa\\-b\\fR in \\(aqC:\\ex\\(aq .bp.\n"));
}

TEST(Commands, AreAllInTheirPageOfTheDocs) {
  const std::string page = testing::Must(ReadFile("docs/commands.md"));
  for (const Command& command : Program().commands)
    EXPECT_TRUE(page.find("`" + command.name()) != std::string::npos) << command.name();
}

}  // namespace
}  // namespace slipway::cli
