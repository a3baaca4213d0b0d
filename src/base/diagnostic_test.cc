#include "base/diagnostic.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/text.h"

namespace slipway {
namespace {

std::string Shown(const std::string& text, std::string_view marked) {
  Diagnostics diagnostics("f", text);
  const size_t begin = text.find(marked);
  diagnostics.AddError(SourceRange{begin, begin + marked.size()}, "bad");
  return diagnostics.Format();
}

TEST(Diagnostics, ShowsLineCaretAndHintInTheOrderOfTheFile) {
  Diagnostics diagnostics("cluster.yaml", "kubelet:\n  maxPod: 200\n");
  diagnostics.AddError(SourceRange{11, 17}, "unknown setting 'maxPod'", "did you mean 'maxPods'?");
  diagnostics.Add({.severity = Severity::kWarning, .where = SourceRange{0, 22}, .message = "odd"});
  diagnostics.AddError(std::nullopt, "no name");
  EXPECT_EQ(diagnostics.error_count(), 2);
  EXPECT_EQ(diagnostics.Format(), R"(cluster.yaml: error: no name
cluster.yaml:1:1: warning: odd
    1 | kubelet:
      | ^~~~~~~~
cluster.yaml:2:3: error: unknown setting 'maxPod'
    2 |   maxPod: 200
      |   ^~~~~~
hint: did you mean 'maxPods'?
)");
}

TEST(Diagnostics, CountsColumnsInCharactersAndAlignsTheCaretInCells) {
  EXPECT_EQ(Shown("é日: xy", "xy"), "f:1:5: error: bad\n    1 | é日: xy\n      |      ^~\n");
}

TEST(Diagnostics, SpellsOutWhatWouldSteerOrDeceiveATerminal) {
  EXPECT_EQ(Shown("\t\x1b\xff\xc2\xa0x", "x"),
            "f:1:5: error: bad\n    1 | \\t\\x1b\\xff\\u00a0x\n      |                 ^\n");
}

TEST(Diagnostics, ClipsALongLineRoundTheCaret) {
  const std::vector<std::string> lines =
      Lines(Shown(std::string(9000, 'a') + "X" + std::string(9000, 'b'), "X"));
  EXPECT_EQ(lines.at(0), "f:1:9001: error: bad");
  EXPECT_EQ(lines.at(1), "    1 | ..." + std::string(60, 'a') + "X" + std::string(79, 'b') + "...");
  EXPECT_EQ(lines.at(2).find('^'), lines.at(1).find('X'));
}

TEST(Diagnostics, PutsTheEndOfTheFileOnItsLastLine) {
  Diagnostics diagnostics("f", "a: [\n");
  diagnostics.AddError(SourceRange{5, 5}, "bad");
  EXPECT_EQ(diagnostics.Format(), "f:1:5: error: bad\n    1 | a: [\n      |     ^\n");
}

TEST(Diagnostics, CountsWhatItDoesNotKeep) {
  Diagnostics diagnostics("f", "");
  for (size_t i = 0; i < Diagnostics::kMaxKept + 2; ++i) diagnostics.AddError(std::nullopt, "bad");
  EXPECT_EQ(diagnostics.Sorted().size(), Diagnostics::kMaxKept);
  EXPECT_EQ(Lines(diagnostics.Format()).back(), "f: and 2 more problems");
}

RC_GTEST_PROP(Diagnostics, AnyRangeOfAnyBytesGivesThreePrintableLines,
              (const std::string& text, std::uint8_t begin, std::uint8_t end)) {
  Diagnostics diagnostics("f", text);
  diagnostics.AddError(SourceRange{begin, end}, text);
  const std::string shown = diagnostics.Format();
  RC_ASSERT(Printable(shown) == shown);
  RC_ASSERT(Lines(shown).size() == 3U);
}

TEST(Quoted, KeepsToOneShortLine) {
  EXPECT_EQ(Quoted("a\nb"), "'a\\nb'");
  EXPECT_EQ(Quoted(std::string(79, 'a') + "éz"), "'" + std::string(79, 'a') + "...'");
}

}  // namespace
}  // namespace slipway
