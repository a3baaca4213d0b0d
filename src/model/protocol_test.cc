#include "model/protocol.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace slipway::model {
namespace {

constexpr std::string_view kHeading = "\nlast log lines of kube-scheduler.service:";

std::string Line(std::string_view process, std::string_view text) {
  return fmt::format("2026-01-01T10:00:00+0000 {}: {}", process, text);
}

std::string Shown(const std::vector<std::string>& lines) {
  return std::string(kHeading) + "\n  " + Join(lines, "\n  ");
}

// As a host answers: with no more lines than were asked for.
std::string ExcerptOf(std::vector<std::string> journal) {
  const ReadLogs request = LastLogLinesOf("kube-scheduler");
  if (std::ssize(journal) > request.lines) journal.erase(journal.begin(), journal.end() - request.lines);
  return Excerpt(request, {.text = Join(journal, "\n")});
}

void AddFlags(std::vector<std::string>& journal, std::string_view process) {
  journal.push_back(Line(process, "Misc flags:"));
  journal.insert(journal.end(), 200, Line(process, "      --config string   The path to the file."));
}

TEST(Excerpt, IsTheLastTwelveLines) {
  std::vector<std::string> journal(30);
  for (size_t i = 0; i < journal.size(); ++i) journal[i] = Line("kube-scheduler[7]", std::to_string(i));
  EXPECT_EQ(ExcerptOf(journal), Shown({journal.begin() + 18, journal.end()}));
  EXPECT_EQ(ExcerptOf({}), "");
}

TEST(Excerpt, HasTheCauseThatCameBeforeTheUsage) {
  const std::string cause = Line("etcd[7]", "flag provided but not defined: -nope");
  std::vector<std::string> journal{cause, Line("etcd[7]", "Usage:"), Line("etcd[7]", "")};
  AddFlags(journal, "etcd[7]");
  EXPECT_EQ(ExcerptOf(journal), Shown({cause}));
}

TEST(Excerpt, HasTheCauseWhileTheNextStartPrintsItsUsage) {
  const std::string exited = Line("systemd[1]", "Main process exited, code=exited, status=1/FAILURE");
  const std::string cause = Line("kube-scheduler[7]", "Error: unknown flag: --nope");
  std::vector<std::string> journal{Line("kube-scheduler[7]", "Usage:"), exited};
  AddFlags(journal, "kube-scheduler[7]");
  journal.insert(journal.end(), {cause, Line("kube-scheduler[8]", "Usage:")});
  AddFlags(journal, "kube-scheduler[8]");
  EXPECT_EQ(ExcerptOf(journal), Shown({exited, cause}));
}

TEST(Excerpt, KeepsTheIndentedLinesOfAnotherStart) {
  const std::string panic = Line("kube-scheduler[8]", "panic: no");
  const std::string trace = Line("kube-scheduler[8]", "        main.go:12");
  EXPECT_EQ(ExcerptOf({Line("kube-scheduler[7]", "Usage:"), panic, trace}), Shown({panic, trace}));
}

}  // namespace
}  // namespace slipway::model
