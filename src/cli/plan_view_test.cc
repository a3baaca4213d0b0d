// Both views of a plan. More of the planner's own plans are shown in tests/commands.
#include "cli/plan_view.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "cli/plan_markdown.h"
#include "plan/plan.h"
#include "render/render.h"
#include "render/versions.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::cli {
namespace {

using model::Action;
using model::Impact;
using model::Step;

constexpr size_t kTwoScreens = 100;

std::string Text(const model::Plan& plan) {
  std::string text;
  for (const Passage& passage : DescribePlan(plan)) text += passage.text;
  return text;
}

::testing::AssertionResult Has(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "'" << part << "' is not in:\n" << text;
}

std::string Name(int n) { return fmt::format("w-{}", n); }

// Has no digits, and differs for each number.
std::string Word(int n) { return {static_cast<char>('a' + n % 26), static_cast<char>('a' + n / 26)}; }

Step Restart(int n, std::vector<std::string> details, std::vector<std::string> drift = {}) {
  Step step{.action = Action::kRestart,
            .host = Name(n),
            .target = "kubelet",
            .impact = Impact::kRestart,
            .reason = details.empty() ? "it has drifted" : "kubelet.maxPods changed",
            .drift = std::move(drift)};
  step.details = std::move(details);
  return step;
}

std::string Folded(const model::Plan& plan) {
  std::string text = Text(plan);
  EXPECT_LE(Lines(text).size(), kTwoScreens) << text;
  EXPECT_LE(text.size(), kTwoScreens * 100) << text;
  EXPECT_TRUE(Has(text, "-o json"));
  EXPECT_LE(PlanAsMarkdown(plan).size(), kMaxCommentBytes);
  return text;
}

TEST(PlanView, ShowsDriftApartFromChanges) {
  model::Plan plan;
  plan.Add(Restart(1, {"change /a", "  - x", "  + y"}, {"/b has other content"}));
  plan.Add(Restart(2, {}, {"it runs an old binary"}));
  plan.deferred.push_back(Restart(3, {"change /a"}));
  EXPECT_EQ(Text(plan), R"(Changes:
  restart    restart kubelet on w-1: kubelet.maxPods changed
               change /a
                 - x
                 + y

Drift:
  restart    restart kubelet on w-1: the change above also mends this
               drift: /b has other content
  restart    restart kubelet on w-2: it has drifted
               drift: it runs an old binary

Deferred:
  restart    restart kubelet on w-3

2 steps; the highest impact is restart.
2 restarts: kubelet on 2 hosts.
1 step deferred to a later apply.
)");
  const std::string markdown = PlanAsMarkdown(plan);
  EXPECT_TRUE(markdown.starts_with("### Slipway plan: impact `restart`\n"));
  EXPECT_TRUE(Has(markdown, "</summary>\n\n```diff\n# change /a\n- x\n+ y\n```\n\n</details>"));
  EXPECT_TRUE(Has(markdown, "#### Deferred"));
}

TEST(PlanView, MendingDriftIsNoChange) {
  model::Plan plan;
  plan.Add({.action = Action::kWriteRecord});
  plan.Add(Restart(1, {}, {"it runs an old binary"}));
  EXPECT_FALSE(Has(Text(plan), "Changes:"));
}

TEST(PlanView, FoldsNothingOfASmallCluster) {
  model::Plan plan;
  for (int n = 1; n <= 12; ++n) {
    plan.Add(Restart(n, std::vector(50, "  + " + Word(n) + std::string(300, 'x'))));
    plan.warnings.push_back(Name(n) + ": " + Word(n));
  }
  EXPECT_EQ(Lines(Text(plan)).size(), 12 * 52 + 4);
  EXPECT_FALSE(Has(Text(plan), "folded"));
  EXPECT_LE(PlanAsMarkdown(plan).size(), kMaxCommentBytes);
  EXPECT_TRUE(Has(PlanAsMarkdown(plan), "+ " + Word(12)));
}

TEST(PlanView, OverlooksAHostsOwnTextAndNoOtherDifference) {
  model::Plan plan;
  for (int n = 1; n <= 500; ++n) {
    const std::string address = fmt::format("10.0.{}.{}", n / 200, n % 200 + 1);
    plan.record.hosts[Name(n)].host.addresses = {*IpAddress::Parse(address)};
    plan.Add(Restart(n, {"  + " + Name(n) + " at " + address + ":1", n == 400 ? "  + 20" : "  + 10"}));
  }
  const std::string text = Folded(plan);
  EXPECT_TRUE(Has(text, "on w-1, w-2, w-3 and 496 more: kubelet.maxPods changed (as on w-1;"));
  EXPECT_TRUE(Has(text, "on w-400: "));
  EXPECT_TRUE(Has(text, "500 restarts: kubelet on 500 hosts."));
}

TEST(PlanView, FoldsWhatDiffersOnEveryHost) {
  model::Plan plan;
  std::vector<std::string> names;
  for (int n = 1; n <= 500; ++n) {
    names.push_back(Name(n));
    plan.Add(Restart(n, std::vector(60, "  + " + Word(n)), {"/etc/" + Word(n) + " has other content"}));
    plan.warnings.push_back(Name(n) + ": " + Word(n));
    plan.unreachable[Name(500 + n)] = fmt::format("connect to host 10.1.{}.{}: No route", n / 200, n % 200);
  }
  plan.Add(
      {.action = Action::kWriteRecord, .reason = "it lacks " + Join(names, ", ") + "; so it is written"});
  plan.warnings.emplace_back("pods keep their MTU");
  const std::string text = Folded(plan);
  EXPECT_TRUE(Has(text, "it lacks w-1, w-2, w-3 and "));
  EXPECT_TRUE(Has(text, "; so it is written"));
  EXPECT_TRUE(Has(text, "Drift:"));
  EXPECT_TRUE(Has(text, "warning: pods keep their MTU"));
  EXPECT_TRUE(Has(text, "and 497 more: connect to host"));
}

TEST(PlanView, FoldsACreation) {
  std::string file = R"(apiVersion: slipway/v1
name: large
machines: {provider: ssh}
network: {pods: 10.128.0.0/12}
pools:
  control: {roles: [control-plane, etcd], hosts: [{name: c, address: 192.0.2.1}]}
  workers:
    roles: [worker]
    hosts:
)";
  for (int n = 1; n < 500; ++n)
    file += fmt::format("      - {{name: {}, address: 198.18.{}.{}}}\n", Name(n), n / 200, n % 200 + 1);
  const spec::LoadResult loaded = spec::LoadText(file);
  ASSERT_TRUE(loaded.spec) << loaded.diagnostics.Format();
  const spec::Spec& spec = *loaded.spec;
  const model::Desired desired =
      render::Render(spec, testing::Must(render::Resolve(spec, {}, render::ChooseVersions(spec, {}, {}))));
  model::Observed observed;
  plan::AssumeNewHostsAreEmpty(desired, observed);
  EXPECT_TRUE(Has(Folded(plan::MakePlan(desired, observed)), "install kubelet on c, w-1, w-10 and 497 more"));
}

TEST(PlanView, FoldsRefusalsOfHostsAndNotThoseOfTheCluster) {
  model::Plan plan;
  for (int n = 1; n <= 500; ++n) plan.Add({.host = Name(n), .impact = Impact::kForbidden, .reason = Word(n)});
  plan.Add({.impact = Impact::kForbidden, .reason = "name cannot change"});
  EXPECT_TRUE(Has(Folded(plan), "name cannot change"));
}

TEST(PlanView, UsersTextStaysText) {
  const std::string nasty = "a|b\\| `c` <img> @all [d](http://e)\x1b[2J\r\x9b\xe2\x80\xae\n```\n</details>";
  model::Plan plan{.warnings = {nasty}, .unreachable = {{"w-2", nasty}}};
  Step step = Restart(1, {"```", "  + " + nasty}, {nasty});
  step.reason = nasty;
  step.target = "@all|<b>.service";
  plan.Add(step);
  const std::string markdown = PlanAsMarkdown(plan);
  for (const std::string& view : {Text(plan), markdown})
    EXPECT_TRUE(std::ranges::all_of(view, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
  EXPECT_FALSE(Has(Text(plan), "\n```"));
  bool fenced = false;
  for (const std::string& line : Lines(markdown)) {
    if (line.starts_with("```")) {
      EXPECT_EQ(line, fenced ? "````" : "````diff");
      fenced = !fenced;
    } else if (!fenced && !line.starts_with("###") && line != "</details>") {
      for (const char* markup : {"@", "`", "<img", "<b>", "[", "://", "</details>"})
        EXPECT_FALSE(Has(line, markup)) << line;
      EXPECT_EQ(std::ranges::count(line, '|'), line.starts_with('|') ? 5 : 0) << line;
    }
  }
  EXPECT_FALSE(fenced);
}

TEST(PlanView, ACommentAlwaysFits) {
  model::Plan plan;
  for (int n = 1; n <= 500; ++n) {
    plan.Add({.action = Action::kApplyObject, .target = Word(n), .reason = std::string(3000, '<')});
  }
  const std::string markdown = PlanAsMarkdown(plan);
  EXPECT_LE(markdown.size(), kMaxCommentBytes);
  EXPECT_TRUE(Has(markdown, "The rest does not fit"));
}

}  // namespace
}  // namespace slipway::cli
