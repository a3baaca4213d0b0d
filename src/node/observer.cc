#include "node/observer.h"

#include "base/text.h"
#include "node/host_store.h"
#include "plan/addon_notes.h"

namespace slipway::node {
namespace {

// A digest of a password can be tried against guesses, and so can that of the setting which gave it.
Result<doc::Value> Mask(const doc::Value& reply) {
  TRY_ASSIGN(model::HostReport report, doc::Decode<model::HostReport>(reply));
  report.masked = true;
  for (auto& [name, found] : report.components) {
    model::Component& component = found.current;
    for (auto& [setting, digest] : component.settings.Edit()) {
      if (component.GivesUnder(setting)) digest.clear();
    }
    for (auto& given : component.given) given.second.clear();
  }
  return doc::Encode(report);
}

bool IsPaging(std::string_view query) {
  return std::ranges::all_of(Split(query, '&'), [](const std::string& part) {
    return (part.starts_with("limit=") || part.starts_with("continue=")) &&
           std::ranges::all_of(part, [](unsigned char c) {
             return std::isalnum(c) != 0 || Contains(std::string_view("=%-_."), c);
           });
  });
}

Result<bool> MayRead(Files& files, const model::Http& request) {
  if (request.credentials) return false;
  if (request.endpoint == model::LocalEtcd()) {
    return request.method == "POST" &&
           (request.target == "/v3/cluster/member/list" || request.target == "/v3/maintenance/status");
  }
  // The agent sends it to its own API server, whatever the port.
  HostStore store(files);
  TRY_ASSIGN(const StoredComponent server, store.LoadComponent(std::string(model::kApiServer)));
  if (server.current() == nullptr || !server.current()->service || request.method != "GET" ||
      !request.body.empty() || request.endpoint != model::LocalApiServer(request.endpoint.address.port)) {
    return false;
  }
  if (const std::string notes = std::string(plan::kNotesQuery) + "&"; request.target.starts_with(notes))
    return IsPaging(std::string_view(request.target).substr(notes.size()));
  const size_t mark = request.target.find('?');
  const std::string path = request.target.substr(0, mark);
  if (mark != std::string::npos && !IsPaging(std::string_view(request.target).substr(mark + 1))) return false;
  if (path == "/metrics" || path == "/api/v1/nodes" || path == "/apis/networking.k8s.io/v1/networkpolicies")
    return true;
  TRY_ASSIGN(const auto record, store.Load<model::Record>(HostStore::kRecord));
  return record && record->objects.contains(path) && path.find("/secrets/") == std::string::npos;
}

}  // namespace

Result<doc::Value> HandleForObserver(Agent& agent, Files& files, std::string_view method,
                                     const doc::Value& arguments, const Context& context) {
  bool allowed = method == model::ReadClock::kMethod || method == model::Inspect::kMethod;
  if (method == model::Http::kMethod) {
    TRY_ASSIGN(const auto request, doc::Decode<model::Http>(arguments));
    TRY_ASSIGN(allowed, MayRead(files, request));
  }
  if (!allowed) return Refused("{}", kObserversLimit);
  TRY_ASSIGN(const doc::Value reply, agent.Handle(method, arguments, "", context));
  return method == model::Inspect::kMethod ? Mask(reply) : reply;
}

}  // namespace slipway::node
