// What can be done to a server that exists.
#include "hetzner/rules.h"

namespace slipway::fake::cloud {
namespace {

void RequireOff(const Machine& server) {
  if (server.status != "off") throw Unprocessable("server_not_stopped", "the server must be off");
}

void BeginStopping(Project& project, Machine& server, bool orderly) {
  // Pulling the plug also ends an orderly stop that is under way.
  if (server.status != "running" && (orderly || server.status != "stopping")) return;
  server.status = "stopping";
  if (project.hardware != nullptr) project.hardware->PowerOff(View(project, server), orderly);
}

bool HasStopped(Project& project, Id id) {
  Machine* server = project.servers.Find(id);
  if (server == nullptr || server->status != "stopping") return true;
  if (project.hardware != nullptr && project.hardware->Busy(id)) return false;
  server->status = "off";
  return true;
}

Effect PowerOff(Project& project, Id id, const Value& /*body*/) {
  Machine& server = project.servers.Get(id);
  return [&] { BeginStopping(project, server, false); };
}

// The action only says that the request was sent. The server obeys later, unless it was restarted since.
Value Shutdown(Project& project, Id id, const Value& /*body*/) {
  const Machine& server = project.servers.Get(id);
  project.actions.RequireIdle(ResourceOf(server));
  const Value action =
      project.actions.Start({.command = "shutdown_server", .held = {ResourceOf(server)}, .steps = 0});
  if (action["status"].text() == "success" && !project.ignores_shutdowns) {
    Job obey{.settled = [&project, id] { return HasStopped(project, id); }};
    obey.effect = [&project, id, boots = server.boots] {
      Machine& later = project.servers.Get(id);
      if (later.boots == boots && !later.deleting) BeginStopping(project, later, true);
    };
    project.actions.Start(std::move(obey));
  }
  return Object({{"action", action}});
}

Effect ChangeType(Project& project, Id id, const Value& body) {
  Machine& server = project.servers.Get(id);
  const Entry& type = Chosen(ServerTypes(), body, "server_type");
  RequireOff(server);
  if (type.view["architecture"] != server.type->view["architecture"])
    throw Unprocessable("invalid_server_type", "the server type has another architecture");
  if (type.view["disk"].integer() < server.disk)
    throw Unprocessable("invalid_server_type", "the server type has a smaller disk");
  RequireOffered(type, *server.location, "invalid_server_type");
  return [&] {
    server.type = &type;
    if (body["upgrade_disk"].flag()) server.disk = type.view["disk"].integer();
    if (server.is_public() || !server.attachments.empty()) PowerOn(project, server.id, {})();
  };
}

Effect Attach(Project& project, Id id, const Value& body) {
  Machine& server = project.servers.Get(id);
  return
      [&server, planned = PlanAttachment(project, server, body)] { server.attachments.push_back(planned); };
}

Effect Detach(Project& project, Id id, const Value& body) {
  return PlanDetachment(project, project.servers.Get(id), body);
}

Effect ChangeReverseName(Project& project, Id id, const Value& body) {
  return PlanReverseName(project.servers.Get(id), body);
}

Effect JoinGroup(Project& project, Id id, const Value& body) {
  Machine& server = project.servers.Get(id);
  if (server.placement_group != 0)
    throw Unprocessable("already_in_placement_group", "the server is already in a placement group");
  RequireOff(server);
  RequireRoomInGroup(project, body["placement_group"].integer());
  return [&] { server.placement_group = body["placement_group"].integer(); };
}

Effect LeaveGroup(Project& project, Id id, const Value& /*body*/) {
  Machine& server = project.servers.Get(id);
  return [&] { server.placement_group = 0; };
}

Effect Protect(Project& project, Id id, const Value& body) {
  if (body["delete"] != body["rebuild"]) throw Invalid("rebuild", "must be the same as delete");
  return ChangeProtection<&Project::servers>(project, id, body);
}

}  // namespace

void RequireOffered(const Entry& type, const Entry& location, std::string_view code) {
  for (const Value& offer : type.view["locations"].list()) {
    if (offer["id"].integer() != location.id || !offer["deprecation"].is_null()) continue;
    if (offer["available"].flag()) return;
    throw Refusal(412, "resource_unavailable", fmt::format("{} is sold out in {}", type.name, location.name));
  }
  Refusal refusal = Invalid("server_type", fmt::format("{} is not offered in {}", type.name, location.name));
  refusal.code = code;
  throw Refusal(refusal);
}

void RequireSomeNetwork(const Machine& server) {
  if (!server.is_public() && server.attachments.empty())
    throw Invalid("public_net", "a server needs a public address or a private network to start");
}

Effect PowerOn(Project& project, Id id, const Value& /*body*/) {
  Machine& server = project.servers.Get(id);
  RequireSomeNetwork(server);
  return [&] {
    if (server.status == "running") return;
    server.status = "running";
    ++server.boots;
    if (project.hardware != nullptr) project.hardware->PowerOn(BootOf(project, server));
  };
}

void AddServerVerbs(Kind& kind) {
  kind.verbs = {{"poweron", {"start_server", PowerOn}},
                {"poweroff", {"stop_server", PowerOff, nullptr, HasStopped}},
                {"change_type", {"change_server_type", ChangeType}},
                {"attach_to_network", {"attach_to_network", Attach, NetworkInBody}},
                {"detach_from_network", {"detach_from_network", Detach, NetworkInBody}},
                {"change_dns_ptr", {"change_dns_ptr", ChangeReverseName}},
                {"add_to_placement_group", {"add_to_placement_group", JoinGroup}},
                {"remove_from_placement_group", {"remove_from_placement_group", LeaveGroup}},
                {"change_protection", {"change_protection", Protect}}};
  kind.special_verbs = {{"shutdown", Shutdown}};
}

}  // namespace slipway::fake::cloud
