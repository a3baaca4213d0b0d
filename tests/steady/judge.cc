#include "steady/judge.h"

#include <algorithm>
#include <limits>
#include <map>

#include "base/text.h"
#include "doc/codec.h"

namespace slipway::steady {
namespace {

// By sequence number, which also drops the lines that were sent twice.
using Run = std::map<std::int64_t, Entry>;

constexpr size_t kMaxListed = 20;

struct Tally {
  std::int64_t duration = 0;
  std::int64_t slowest = 0;
  size_t reads = 0, writes = 0, waits = 0, reconnects = 0, connections = 0;
  std::vector<std::string> failures, excused, lost, faults;

  double rate() const {
    return duration > 0 ? 1000.0 * static_cast<double>(reads + writes) / static_cast<double>(duration) : 0;
  }
  bool passed() const { return failures.empty() && lost.empty() && faults.empty(); }
};

// When the run began by the ledger's clock: the line that travelled fastest tells best.
std::int64_t StartOf(const Run& run) {
  std::int64_t start = std::numeric_limits<std::int64_t>::max();
  for (const auto& [sequence, entry] : run) start = std::min(start, entry.arrived - entry.at);
  return start;
}

bool IsExcused(const Entry& entry, std::int64_t unix_time, const Evidence& evidence) {
  const bool retryable = entry.status == 500 || entry.status == 503 || entry.status == 504;
  return retryable && std::ranges::any_of(evidence.leader_changes, [unix_time](std::int64_t change) {
           return unix_time >= change && unix_time <= change + kLeaderChangeAllowance.count();
         });
}

void AddRun(const Run& run, const Evidence& evidence, Tally& tally) {
  const std::int64_t start = StartOf(run);
  for (const auto& [sequence, entry] : run) {
    if (entry.kind == Kind::kEnd) continue;
    ++(entry.kind == Kind::kRead ? tally.reads : tally.writes);
    tally.waits += static_cast<size_t>(entry.waits);
    tally.reconnects += static_cast<size_t>(entry.reconnects);
    tally.slowest = std::max(tally.slowest, entry.took);
    if (!entry.error.empty()) {
      (IsExcused(entry, start + entry.at, evidence) ? tally.excused : tally.failures)
          .push_back(fmt::format("at {} ms (Unix {}), {} of {} after {} ms: {}", entry.at, start + entry.at,
                                 doc::NameOf(entry.kind), entry.object, entry.took, entry.error));
    } else if (entry.kind == Kind::kWrite && !evidence.stored.contains(entry.object)) {
      tally.lost.push_back(entry.object);
    }
  }
  const Entry& last = run.rbegin()->second;
  tally.duration += last.kind == Kind::kEnd ? last.took : last.at;
  tally.connections += static_cast<size_t>(last.connections);
  if (last.kind != Kind::kEnd) tally.faults.push_back(fmt::format("run {} did not finish", last.run));
  if (std::ssize(run) != last.sequence + 1)
    tally.faults.push_back(fmt::format("lines of run {} are missing", last.run));
}

Tally TallyOf(const std::map<std::string, Run>& runs, const Evidence& evidence) {
  Tally tally;
  for (const auto& [name, run] : runs) AddRun(run, evidence, tally);
  if (runs.empty()) {
    tally.faults.emplace_back("it is not in the ledger");
    return tally;
  }
  if (tally.reads == 0 || tally.writes == 0) tally.faults.emplace_back("it did not both read and write");
  if (tally.rate() < evidence.min_rate)
    tally.faults.push_back(fmt::format("its rate is below {} a second", evidence.min_rate));
  return tally;
}

std::string Listing(std::string_view title, const std::vector<std::string>& items) {
  std::string text = fmt::format("  {}: {}\n", title, items.size());
  for (size_t i = 0; i < std::min(items.size(), kMaxListed); ++i) text += "    " + Printable(items[i]) + "\n";
  if (items.size() > kMaxListed) text += fmt::format("    and {} more\n", items.size() - kMaxListed);
  return text;
}

std::string Report(const std::string& client, const Tally& tally) {
  std::string text = fmt::format("{}: {}\n", Printable(client), tally.passed() ? "passed" : "FAILED");
  for (const std::string& fault : tally.faults) text += "  " + Printable(fault) + "\n";
  text += fmt::format("  {:.1f} s, {}, {}, {:.1f} a second, slowest {} ms\n",
                      static_cast<double>(tally.duration) / 1000, Counted(tally.reads, "read"),
                      Counted(tally.writes, "write"), tally.rate(), tally.slowest);
  text += fmt::format("  {}, {}, {} in all\n", Counted(tally.waits, "Retry-After wait"),
                      Counted(tally.reconnects, "mid-request reconnect"),
                      Counted(tally.connections, "connection"));
  return text + Listing("failures", tally.failures) +
         Listing("retryable errors after a leader change", tally.excused) +
         Listing("lost writes", tally.lost);
}

}  // namespace

Result<std::vector<Entry>> ParseLedger(std::string_view text) {
  std::vector<Entry> entries;
  for (const std::string& line : Lines(text)) {
    TRY_ASSIGN(Entry entry, doc::DecodeJson<Entry>(line).Within(fmt::format("line {}", entries.size() + 1)));
    entries.push_back(std::move(entry));
  }
  return entries;
}

Verdict Judge(const Evidence& evidence) {
  std::map<std::string, std::map<std::string, Run>> clients;
  for (const std::string& client : evidence.clients) clients.try_emplace(client);
  for (const Entry& entry : evidence.ledger) clients[entry.client][entry.run].emplace(entry.sequence, entry);
  if (clients.empty()) return {false, "no client ran\n"};

  Verdict verdict{.passed = true};
  for (const auto& [client, runs] : clients) {
    const Tally tally = TallyOf(runs, evidence);
    verdict.passed &= tally.passed();
    verdict.report += Report(client, tally);
  }
  return verdict;
}

}  // namespace slipway::steady
