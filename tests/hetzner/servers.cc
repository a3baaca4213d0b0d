// Creates and deletes servers.
#include <set>

#include "hetzner/rules.h"

namespace slipway::fake::cloud {
namespace {

constexpr size_t kUserDataBytes = 32 * 1024;

bool UnlessFalse(const Value& flag) { return !flag.is_bool() || flag.flag(); }

const Entry& LocationFor(const Entry& type, const Value& body) {
  if (!body["location"].is_null()) return Chosen(Locations(), body, "location");
  for (const Value& offer : type.view["locations"].list()) {
    if (offer["available"].flag()) return Locations().at(offer["id"].integer());
  }
  return Locations().begin()->second;
}

const Value& ImageFor(const Project& project, const Entry& type, const Value& body) {
  for (const auto& [id, image] : project.images) {
    if (Refers(body["image"], image) && image.view["architecture"] == type.view["architecture"])
      return image.view;
  }
  throw Invalid("image", "no such image for the architecture of the server type");
}

const SshKey& KeyFor(const Project& project, const Value& reference) {
  for (const auto& [id, key] : project.ssh_keys) {
    if (Refers(reference, key)) return key;
  }
  throw Invalid("ssh_keys", "unknown SSH key");
}

Machine DraftServer(Project& project, const Value& body) {
  auto server = project.Draft<Machine>(body);
  server.type = &Chosen(ServerTypes(), body, "server_type");
  server.location = &LocationFor(*server.type, body);
  RequireOffered(*server.type, *server.location, "invalid_input");
  server.image = ImageFor(project, *server.type, body);
  server.disk = server.type->view["disk"].integer();
  server.user_data = body["user_data"].text();
  if (server.user_data.size() > kUserDataBytes) throw Invalid("user_data", "longer than 32 KiB");
  for (const Value& key : body["ssh_keys"].list())
    server.public_keys.push_back(KeyFor(project, key).public_key);

  const Value& public_net = body["public_net"];
  if (!public_net["ipv4"].is_null() || !public_net["ipv6"].is_null()) throw Missing("primary_ip");
  if (UnlessFalse(public_net["enable_ipv4"])) server.ipv4 = FreePublicIpv4(project);
  if (UnlessFalse(public_net["enable_ipv6"])) server.ipv6 = FreePublicIpv6(project);
  for (const Value& network : body["networks"].list())
    server.attachments.push_back(PlanAttachment(project, server, Object({{"network", network}})));
  if (UnlessFalse(body["start_after_create"])) RequireSomeNetwork(server);

  server.placement_group = body["placement_group"].integer();
  if (!body["placement_group"].is_null()) RequireRoomInGroup(project, server.placement_group);
  return server;
}

std::set<Id> FirewallsFor(Project& project, const Machine& server, const Value& body) {
  std::set<Id> named;
  for (const Value& entry : body["firewalls"].list())
    named.insert(project.firewalls.Get(entry["firewall"].integer()).id);
  std::set<Id> all = named;
  for (const Id id : project.FirewallsOf(server)) all.insert(id);
  if (!all.empty()) RequireRoomForFirewalls(server, all.size());
  return named;
}

std::set<Id> VolumesFor(Project& project, const Machine& server, const Value& body) {
  std::set<Id> ids;
  for (const Value& id : body["volumes"].list()) {
    const Volume& volume = project.volumes.Get(id.integer());
    project.actions.RequireIdle(ResourceOf(volume));
    RequireAttachable(project, volume, server);
    ids.insert(volume.id);
  }
  if (ids.size() > kVolumesOfServer) throw OverLimit("volumes_per_server");
  return ids;
}

Value Create(Project& project, const Value& body) {
  const Machine draft = DraftServer(project, body);
  const std::set<Id> firewalls = FirewallsFor(project, draft, body);
  const std::set<Id> volumes = VolumesFor(project, draft, body);
  const Machine& server = project.servers.Add(draft);
  const Id id = server.id;

  Value reply =
      Object({{"next_actions", Array()},
              {"root_password", server.public_keys.empty() ? Value("stand-in-root-password") : Value()}});
  reply.Set("action",
            project.actions.Start({.command = "create_server",
                                   .held = {ResourceOf(server)},
                                   .effect = [&project, id] { project.servers.Get(id).status = "off"; },
                                   .undo = [&project, id] { project.Forget(id); }}));
  const auto then = [&](Job job) {
    job.held.insert(job.held.begin(), ResourceOf(server));
    job.steps = 2;
    // What the server is given at creation is its own at once, and only lost again if the action fails.
    if (!job.effect) job.effect = [&project, id] { project.servers.Get(id); };
    reply.Member("next_actions").Append(project.actions.Start(std::move(job)));
  };
  for (const Attachment& attachment : server.attachments) {
    const Id network = attachment.network;
    then({.command = "attach_to_network",
          .touched = {{Network::kNoun, network}},
          .undo = [&project, id, network] {
            if (Machine* left = project.servers.Find(id))
              std::erase_if(left->attachments, [&](const Attachment& a) { return a.network == network; });
          }});
  }
  for (const Id firewall : firewalls) {
    project.firewalls.Get(firewall).targets.push_back({id});
    then({.command = "apply_firewall",
          .touched = {{Firewall::kNoun, firewall}},
          .undo = [&project, id, firewall] {
            if (Firewall* left = project.firewalls.Find(firewall)) std::erase(left->targets, Target{id});
          }});
  }
  for (const Id volume : volumes) {
    project.volumes.Get(volume).server = id;
    then({.command = "attach_volume", .held = {{Volume::kNoun, volume}}, .undo = [&project, volume] {
            project.volumes.Get(volume).server = 0;
          }});
  }
  if (UnlessFalse(body["start_after_create"]))
    then({.command = "start_server", .effect = [&project, id] { PowerOn(project, id, {})(); }});
  reply.Set("server", View(project, server));
  return reply;
}

Reply Remove(Project& project, Id id) {
  Machine& server = project.servers.Get(id);
  server.deleting = true;
  // The action holds the server, so nothing else can take it away meanwhile.
  Job job{.command = "delete_server", .held = {ResourceOf(server)}};
  job.effect = [&] {
    if (project.hardware != nullptr) project.hardware->Delete(View(project, server));
  };
  job.settled = [&project, id] {
    if (project.hardware != nullptr && project.hardware->Busy(id)) return false;
    project.Forget(id);
    return true;
  };
  job.undo = [&] { server.deleting = false; };
  return {200, Object({{"action", project.actions.Start(std::move(job))}})};
}

}  // namespace

Kind ServerKind() {
  Kind kind = KindOf(&Project::servers);
  kind.is_name = [](std::string_view name) { return IsHostName(name, 63); };
  kind.unique_names = true;
  kind.create = Create;
  kind.remove = Remove;
  AddServerVerbs(kind);
  return kind;
}

}  // namespace slipway::fake::cloud
