#include "net/backend_set.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace slipway::net {

void BackendSet::SetListed(const std::vector<HostPort>& listed) {
  for (auto& [where, backend] : backends_) backend.listed = false;
  for (const HostPort& where : listed) {
    Backend& backend = backends_[where];
    backend.listed = true;
    if (const auto literal = IpAddress::Parse(where.host); literal.ok()) backend.addresses = {*literal};
  }
  std::erase_if(backends_,
                [](const auto& entry) { return !entry.second.listed && entry.second.connections == 0; });
}

void BackendSet::Record(const HostPort& backend, const CheckReport& report, bool heard) {
  Backend& known = backends_.at(backend);
  const Health before = known.health;
  ++now_;
  if (!report.addresses.empty()) known.addresses = report.addresses;
  if (report.verdict == CheckReport::Verdict::kSilent) {
    // Data from it shows that it is slow, not gone, so the count starts again.
    known.silent_checks = heard ? 1 : known.silent_checks + 1;
    if (known.silent_checks == 1) known.silent_since = now_;
    known.has_accepted = report.accepts || (known.has_accepted && known.silent_checks > 1);
    known.health =
        before <= Health::kDoubtful && known.silent_checks == 1 ? Health::kDoubtful : Health::kSilent;
  } else {
    known.silent_checks = 0;
    known.health = report.verdict == CheckReport::Verdict::kReady ? Health::kReady : Health::kNotReady;
    if (known.health == Health::kReady) known.last_ready = now_;
  }

  if (known.health == before || !options_.log) return;
  constexpr std::array kStates{"is ready", "missed a check", "is not ready", "is unchecked",
                               "does not answer"};
  options_.log(fmt::format("{} {}{}{}", backend.ToString(), kStates.at(static_cast<size_t>(known.health)),
                           report.reason.empty() ? "" : ": ", report.reason));
}

void BackendSet::Opened(const HostPort& backend) {
  Backend& known = backends_.at(backend);
  ++known.connections;
  known.last_chosen = ++now_;
}

void BackendSet::Closed(const HostPort& backend) { --backends_.at(backend).connections; }

bool BackendSet::AnyReady() const {
  return std::ranges::any_of(backends_, [](const auto& entry) {
    return entry.second.listed && entry.second.health == Health::kReady;
  });
}

bool BackendSet::AnySilent() const {
  return std::ranges::any_of(
      backends_, [](const auto& entry) { return entry.second.listed && entry.second.silent_checks > 0; });
}

bool BackendSet::IsLost(const HostPort& backend) const {
  const Backend& suspect = backends_.at(backend);
  // An overloaded server will still answer what it has been asked, and a cut would fail those requests.
  if (suspect.silent_checks < options_.timeouts_before_cut * (suspect.has_accepted ? 3 : 1)) return false;
  // Another must have answered since: otherwise it may be this machine that is stalled or cut off.
  return std::ranges::any_of(backends_, [&suspect](const auto& entry) {
    const Backend& other = entry.second;
    return other.listed && other.health == Health::kReady && other.last_ready > suspect.silent_since;
  });
}

std::optional<BackendSet::Route> BackendSet::Choose(const std::set<Route>& tried, bool desperate) const {
  std::optional<Route> best;
  std::tuple<Health, bool, int, Moment> best_rank;
  for (const auto& [where, backend] : backends_) {
    if (!backend.listed || (backend.health > Health::kDoubtful && !desperate)) continue;
    const std::tuple rank(backend.health, where != options_.preferred, backend.connections,
                          backend.last_chosen);
    for (const IpAddress& address : backend.addresses) {
      if (tried.contains({where, address}) || (best && best_rank <= rank)) continue;
      best = {where, address};
      best_rank = rank;
    }
  }
  return best;
}

}  // namespace slipway::net
