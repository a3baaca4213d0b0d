// Placement groups.
#include "hetzner/rules.h"

namespace slipway::fake::cloud {
namespace {

constexpr size_t kGroups = 50;
constexpr size_t kServersInGroup = 10;

Value Create(Project& project, const Value& body) {
  if (body["type"].text() != "spread") throw Invalid("type", "must be spread");
  if (project.placement_groups.size() >= kGroups) throw OverLimit("placement_group_limit");
  const PlacementGroup& group = project.placement_groups.Add(project.Draft<PlacementGroup>(body));
  return Object({{"placement_group", View(project, group)}, {"action", {}}});
}

Reply Remove(Project& project, Id id) {
  for (const Id member : project.MembersOf(project.placement_groups.Get(id)))
    project.servers.Get(member).placement_group = 0;
  project.placement_groups.erase(id);
  return {204};
}

}  // namespace

void RequireRoomInGroup(Project& project, Id group) {
  if (project.MembersOf(project.placement_groups.Get(group)).size() >= kServersInGroup)
    throw Unprocessable("placement_error", "the placement group already has 10 servers");
}

Kind PlacementGroupKind() {
  Kind kind = KindOf(&Project::placement_groups);
  kind.unique_names = true;
  kind.create = Create;
  kind.remove = Remove;
  return kind;
}

}  // namespace slipway::fake::cloud
