// status.
#include "base/text.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/survey.h"
#include "cli/terminal.h"
#include "observe/observe.h"

namespace slipway::cli {
namespace {

using doc::Value;

// The times are in one zone, so they sort as text.
std::string Earliest(const Value& times) {
  std::string earliest;
  for (const auto& [name, time] : times.map()) {
    if (earliest.empty() || time.text() < earliest) earliest = time.text();
  }
  return earliest.empty() ? "-" : earliest;
}

// "5 of 6 current"
std::string Presented(const Value& host) {
  const Value::List& ports = host["presented"].list();
  const auto current = std::ranges::count_if(ports, [](const Value& port) { return port["current"].flag(); });
  return ports.empty() ? "-" : fmt::format("{} of {} current", current, ports.size());
}

void Show(const Value& status) {
  const bool healthy = status["healthy"].flag();
  Print(fmt::format("Cluster {} ({}), Kubernetes {}: ", status["name"].text(), status["id"].text(),
                    status["versions"]["kubernetes"].text()));
  Print(healthy ? "healthy\n\n" : "NOT healthy\n\n", healthy ? Colour::kGreen : Colour::kRed);
  std::vector<std::vector<std::string>> rows{
      {"HOST", "ROLES", "ADDRESS", "STATE", "NODE", "ETCD", "CERTIFICATES UNTIL", "PORTS PRESENT"}};
  const auto or_dash = [](const Value& value) { return value.is_null() ? "-" : value.text(); };
  for (const Value& host : status["hosts"].list()) {
    rows.push_back(
        {host["name"].text(), Join(host["roles"].texts(), ","), Join(host["addresses"].texts(), ","),
         !host["reachable"].flag() ? "unreachable"
         : host["healthy"].flag()  ? "healthy"
                                   : "unhealthy",
         or_dash(host["node"]), or_dash(host["etcd"]), Earliest(host["certificates"]), Presented(host)});
  }
  Print(Table(rows) + fmt::format("\nThe CAs last until {}.\n", Earliest(status["caExpiry"])));
  std::vector<std::string> addons;
  for (const auto& [name, addon] : status["addons"].map())
    addons.emplace_back(Trim(name + " " + addon["version"].text()));
  if (!addons.empty()) Print("Add-ons: " + Join(addons, ", ") + ".\n");
  if (const Value& backup = status["backup"]; !backup["madeAt"].is_null()) {
    Print(fmt::format("The last good backup is {} old, from {}.\n",
                      FormatDuration(std::chrono::seconds(backup["ageSeconds"].integer())),
                      backup["madeAt"].text()));
  }
  for (const Value& text : status["warnings"].list())
    Print("warning: " + text.text() + "\n", Colour::kYellow);
  for (const Value& text : status["problems"].list())
    Print("problem: " + Hang(text.text(), "  ") + "\n", Colour::kRed);
  if (!status["advice"].list().empty())
    Print("\nWhat to do:\n  " + Join(status["advice"].texts(), "\n  ") + "\n");
}

}  // namespace

Result<int> ShowStatus(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadPlacedSpec(options.file, context));
  const Cluster cluster(spec);
  TRY_ASSIGN(const model::Observed observed,
             Observe(spec, cluster.world(), observe::Depth::kHealth, context));
  const Value status = SurveyCluster(spec, observed, cluster.world().fleet, context);
  if (options.json()) PrintJson(status);
  if (!observed.record) {
    std::vector<std::string> problems = status["problems"].texts();
    for (std::string& problem : problems) problem = Hang(problem, "    ");
    return NotFound("{}\nhint: {}", Join(problems, "\n  "), Join(status["advice"].texts(), "\nhint: "));
  }
  if (!options.json()) Show(status);
  return status["healthy"].flag() ? 0 : 1;
}

}  // namespace slipway::cli
