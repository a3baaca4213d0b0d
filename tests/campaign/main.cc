// Runs the trials of a range of seeds, each in a process of its own, and counts what they met.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "campaign/trial.h"

namespace slipway::campaign {
namespace {

constexpr std::string_view kUsage =
    R"(Usage: campaign [--seeds COUNT] [--from SEED] [--jobs COUNT] [--failures COUNT]
       campaign --seed SEED

Runs COUNT trials, and stops early once so many have failed. --seed runs one, and shows every step.
)";
constexpr unsigned kLongestTrialSeconds = 600;

using Options = std::map<std::string, std::int64_t, std::less<>>;

std::optional<Options> ParseOptions(const std::vector<std::string>& words) {
  Options options{{"--seeds", 1000},
                  {"--from", 1},
                  {"--jobs", std::max(1U, std::thread::hardware_concurrency())},
                  {"--failures", 10},
                  {"--seed", 0}};
  for (size_t i = 0; i < words.size(); i += 2) {
    const std::int64_t number = i + 1 < words.size() ? ParseInteger(words[i + 1]).value_or(0) : 0;
    if (!options.contains(words[i]) || number < 1) return std::nullopt;
    options[words[i]] = number;
  }
  return options;
}

// Gives whether all held. The story is printed as it goes with `aloud`, and otherwise only after a breach.
bool Try(const std::vector<std::unique_ptr<Site>>& sites, unsigned seed, bool aloud, std::string& kinds) {
  Dice dice(seed);
  Site& site = *sites[dice.Below(sites.size())];
  std::string story;
  const auto tell = [&](std::string_view kind, const std::string& line) {
    if (!kind.empty()) kinds += fmt::format("{}\n", kind);
    if (aloud) fmt::print(stderr, "{}\n", line);
    if (!aloud) story += line + "\n";
  };
  tell("trials with provider " + site.wish.provider,
       fmt::format("seed {}: provider {}, {}{}", seed, site.wish.provider, Join(site.wish.Hosts(), " "),
                   site.has_data ? "" : ", not founded"));
  std::vector<std::string> breaches;
  try {
    breaches = RunTrial(site, dice, {tell, aloud});
  } catch (const std::exception& thrown) {
    breaches = {fmt::format("an exception: {}", thrown.what())};
  }
  if (breaches.empty()) return true;
  breaches.resize(std::min<size_t>(breaches.size(), 3));
  fmt::print(stderr, "{}BREACH in seed {}: {}\n\n", story, seed, Join(breaches, "\n  and "));
  return false;
}

// Refusing a command breaks no invariant, and must not be a way to pass.
bool EveryKindWasDone(const std::map<std::string, int>& counts) {
  constexpr int kEnoughTries = 10;
  bool all = true;
  for (const auto& [outcome, count] : counts) {
    const std::vector<std::string> parts = Split(outcome, ':');
    if (parts.size() != 2 || count < kEnoughTries || counts.contains(parts[0] + ": done")) continue;
    fmt::print(stderr, "BREACH: none of the {} was done\n", parts[0]);
    all = false;
  }
  return all;
}

int RunCampaign(const Options& options) {
  const std::vector<std::unique_ptr<Site>> sites = MakeSites();
  std::string kinds;
  if (const std::int64_t seed = options.at("--seed")) return Try(sites, seed, /*aloud=*/true, kinds) ? 0 : 1;

  const testing::TempDir folder;
  std::map<pid_t, std::int64_t> running;
  std::map<std::string, int> counts;
  std::vector<std::string> failed;
  std::int64_t next = options.at("--from");
  const auto more = [&] {
    return next < options.at("--from") + options.at("--seeds") &&
           std::ssize(failed) < options.at("--failures");
  };
  while (more() || !running.empty()) {
    if (more() && std::ssize(running) < options.at("--jobs")) {
      const pid_t child = fork();
      if (child < 0) throw std::runtime_error("cannot start a process");
      if (child == 0) {
        alarm(kLongestTrialSeconds);
        const bool held = Try(sites, next, /*aloud=*/false, kinds);
        // No destructor runs: the temporary folders are the parent's.
        _exit(WriteFileAtomically(folder / std::to_string(next), kinds, 0600).ok() && held ? 0 : 1);
      }
      running[child] = next++;
      continue;
    }
    int status = 0;
    const std::string seed = std::to_string(running.extract(wait(&status)).mapped());
    if (WIFSIGNALED(status))
      fmt::print(stderr, "BREACH in seed {}: ended by signal {}\n", seed, WTERMSIG(status));
    if (status != 0) failed.push_back(seed);
    for (const std::string& kind : Lines(ReadFile(folder / seed).ValueOr(""))) ++counts[kind];
    std::filesystem::remove(folder / seed);
  }
  for (const auto& [kind, count] : counts) fmt::print("{:8} {}\n", count, kind);
  fmt::print("{} of {} failed{}{}\n", failed.size(), Counted(next - options.at("--from"), "seed"),
             failed.empty() ? "" : ": ", Join(failed, " "));
  return EveryKindWasDone(counts) && failed.empty() ? 0 : 1;
}

}  // namespace
}  // namespace slipway::campaign

int main(int count, char** words) {
  const auto options = slipway::campaign::ParseOptions({words + 1, words + count});
  if (options) return slipway::campaign::RunCampaign(*options);
  fmt::print(stderr, "{}", slipway::campaign::kUsage);
  return 2;
}
