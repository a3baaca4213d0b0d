// Volumes.
#include "hetzner/rules.h"

namespace slipway::fake::cloud {
namespace {

std::int64_t SizeIn(const Value& body) {
  const double size = body["size"].real();
  if (size < 10 || size > 10240) throw Invalid("size", "must be from 10 to 10240");
  return static_cast<std::int64_t>(size);
}

Effect Attach(Project& project, Id id, const Value& body) {
  Volume& volume = project.volumes.Get(id);
  const Machine& server = project.servers.Get(body["server"].integer());
  RequireAttachable(project, volume, server);
  return [&] { volume.server = server.id; };
}

Effect Detach(Project& project, Id id, const Value& /*body*/) {
  Volume& volume = project.volumes.Get(id);
  return [&] { volume.server = 0; };
}

Effect Resize(Project& project, Id id, const Value& body) {
  Volume& volume = project.volumes.Get(id);
  const std::int64_t size = SizeIn(body);
  if (size <= volume.size) throw Invalid("size", "must be greater than the current size");
  return [&volume, size] { volume.size = size; };
}

Resource ServerInBody(Project& /*project*/, Id /*id*/, const Value& body) {
  return {Machine::kNoun, body["server"].integer()};
}

Resource ServerOfVolume(Project& project, Id id, const Value& /*body*/) {
  return {Machine::kNoun, project.volumes.Get(id).server};
}

Value Create(Project& project, const Value& body) {
  auto volume = project.Draft<Volume>(body);
  volume.size = SizeIn(body);
  volume.format = body["format"];
  if (!volume.format.is_null() && volume.format.text() != "ext4" && volume.format.text() != "xfs")
    throw Invalid("format", "must be ext4 or xfs");
  const Machine* server = body["server"].is_null() ? nullptr : &project.servers.Get(body["server"].integer());
  if (server == nullptr && body["automount"].flag()) throw Invalid("automount", "needs a server");
  volume.location = server != nullptr && body["location"].is_null() ? server->location
                                                                    : &Chosen(Locations(), body, "location");
  if (server != nullptr) {
    project.actions.RequireIdle(ResourceOf(*server));
    RequireAttachable(project, volume, *server);
  }

  const Id id = volume.id;
  Value reply = Object({{"volume", View(project, project.volumes.Add(volume))}, {"next_actions", Array()}});
  Job create{.command = "create_volume", .held = {ResourceOf(volume)}};
  create.effect = [&project, id] { project.volumes.Get(id).available = true; };
  create.undo = [&project, id] { project.volumes.erase(id); };
  reply.Set("action", project.actions.Start(std::move(create)));
  if (server != nullptr) {
    Job attach{.command = "attach_volume", .held = {ResourceOf(volume), ResourceOf(*server)}, .steps = 2};
    attach.effect = [&project, id, body] { Attach(project, id, body)(); };
    reply.Member("next_actions").Append(project.actions.Start(std::move(attach)));
  }
  return reply;
}

Reply Remove(Project& project, Id id) {
  if (project.volumes.Get(id).server != 0) throw Unprocessable("resource_in_use", "the volume is attached");
  project.volumes.erase(id);
  return {204};
}

}  // namespace

void RequireAttachable(Project& project, const Volume& volume, const Machine& server) {
  if (volume.server != 0) throw Invalid("volume", "already attached to a server");
  if (volume.location != server.location)
    throw Invalid("location", "the volume and the server must share it");
  if (project.VolumesOf(server).size() >= kVolumesOfServer) throw OverLimit("volumes_per_server");
}

Kind VolumeKind() {
  Kind kind = KindOf(&Project::volumes);
  kind.is_name = [](std::string_view name) { return IsPlainName(name, 64); };
  kind.unique_names = true;
  kind.create = Create;
  kind.remove = Remove;
  kind.verbs = {{"attach", {"attach_volume", Attach, ServerInBody}},
                {"detach", {"detach_volume", Detach, ServerOfVolume}},
                {"resize", {"resize_volume", Resize}},
                {"change_protection", {"change_protection", ChangeProtection<&Project::volumes>}}};
  return kind;
}

}  // namespace slipway::fake::cloud
