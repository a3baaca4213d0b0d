#include "hetzner/router.h"

#include "base/text.h"
#include "hetzner/listing.h"

namespace slipway::fake::cloud {
namespace {

Kind CatalogueKind(std::string_view noun, const Entries& (*entries)()) {
  return {.noun = noun,
          .all = [entries](Project&) { return RecordsOf(entries()); },
          .view = [](Project&, const Record& record) { return static_cast<const Entry&>(record).view; }};
}

Kind ImageKind() {
  Kind kind = CatalogueKind("image", SystemImages);
  kind.all = [](Project& project) { return RecordsOf(project.images); };
  return kind;
}

// By the first part of the path.
const std::map<std::string, Kind>& Kinds() {
  static const std::map<std::string, Kind> kinds = {
      {"servers", ServerKind()},
      {"networks", NetworkKind()},
      {"firewalls", FirewallKind()},
      {"placement_groups", PlacementGroupKind()},
      {"load_balancers", BalancerKind()},
      {"volumes", VolumeKind()},
      {"ssh_keys", SshKeyKind()},
      {"images", ImageKind()},
      {"locations", CatalogueKind("location", Locations)},
      {"server_types", CatalogueKind("server_type", ServerTypes)},
      {"load_balancer_types", CatalogueKind("load_balancer_type", BalancerTypes)}};
  return kinds;
}

Id IdIn(const std::string& text) { return ParseInteger(text).value_or(0); }

Value Wrapped(std::string_view key, Value value) {
  Value wrapper;
  wrapper.Set(key, std::move(value));
  return wrapper;
}

Value ShowAction(const Project& project, const std::string& id) {
  const auto action = project.actions.all().find(IdIn(id));
  if (action == project.actions.all().end()) throw Missing("action");
  return Wrapped("action", action->second);
}

const Record* FindRecord(Project& project, const Kind& kind, Id id) {
  const std::vector<const Record*> records = kind.all(project);
  const auto found = std::ranges::find(records, id, &Record::id);
  return found == records.end() ? nullptr : *found;
}

void RequireGoodName(Project& project, const Kind& kind, const std::string& name, Id owner) {
  if (!kind.is_name(name)) throw Invalid("name", "malformed");
  if (!kind.unique_names) return;
  for (const Record* other : kind.all(project)) {
    if (other->name == name && other->id != owner) throw NotUnique("name");
  }
}

Value Update(Project& project, const Kind& kind, Id id, const Value& body) {
  Record& record = kind.get(project, id);
  project.actions.RequireIdle({kind.noun, id});
  if (!body["name"].is_null()) RequireGoodName(project, kind, body["name"].text(), id);
  if (!body["labels"].is_null()) record.labels = LabelsIn(body);
  if (!body["name"].is_null()) record.name = body["name"].text();
  return Wrapped(kind.noun, kind.view(project, record));
}

Reply Delete(Project& project, const Kind& kind, Id id) {
  if (kind.get(project, id).is_protected)
    throw Refusal(423, "protected", fmt::format("the {} is protected from deletion", kind.noun));
  project.actions.RequireIdle({kind.noun, id});
  return kind.remove(project, id);
}

Value Act(Project& project, const Kind& kind, const Verb& verb, Id id, const Value& body) {
  kind.get(project, id);
  Job job{.command = verb.command, .held = {{kind.noun, id}}};
  if (verb.also_held != nullptr) {
    if (const Resource other = verb.also_held(project, id, body); other.id != 0) job.held.push_back(other);
  }
  for (const Resource& resource : job.held) project.actions.RequireIdle(resource);
  verb.plan(project, id, body);
  job.effect = [&project, &verb, id, body] { verb.plan(project, id, body)(); };
  if (verb.settled != nullptr) job.settled = [&project, &verb, id] { return verb.settled(project, id); };
  return Wrapped("action", project.actions.Start(std::move(job)));
}

std::optional<Reply> Read(Project& project, const Kind& kind, const Request& request) {
  const std::vector<std::string>& path = request.path;
  if (path.size() == 1) return Reply{200, ListObjects(project, kind, request)};
  if (path[1] == "actions") {
    if (path.size() == 2) return Reply{200, ListActionsOf(project, {kind.noun}, request)};
    if (path.size() == 3) return Reply{200, ShowAction(project, path[2])};
    return std::nullopt;
  }
  const Record* record = FindRecord(project, kind, IdIn(path[1]));
  if (record == nullptr) throw Missing(kind.noun);
  if (path.size() == 2) return Reply{200, Wrapped(kind.noun, kind.view(project, *record))};
  if (path.size() == 3 && path[2] == "actions")
    return Reply{200, ListActionsOf(project, {kind.noun, record->id}, request)};
  return std::nullopt;
}

std::optional<Reply> Write(Project& project, const Kind& kind, const Request& request) {
  const auto& [method, path, query, body] = request;
  if (method == "POST" && path.size() == 1) {
    RequireGoodName(project, kind, body["name"].text(), 0);
    return Reply{201, kind.create(project, body)};
  }
  if (method == "PUT" && path.size() == 2) return Reply{200, Update(project, kind, IdIn(path[1]), body)};
  if (method == "DELETE" && path.size() == 2) return Delete(project, kind, IdIn(path[1]));
  if (method != "POST" || path.size() != 4 || path[2] != "actions") return std::nullopt;
  if (const auto verb = kind.verbs.find(path[3]); verb != kind.verbs.end())
    return Reply{201, Act(project, kind, verb->second, IdIn(path[1]), body)};
  if (const auto verb = kind.special_verbs.find(path[3]); verb != kind.special_verbs.end())
    return Reply{201, verb->second(project, IdIn(path[1]), body)};
  return std::nullopt;
}

}  // namespace

std::optional<Reply> CarryOut(Project& project, const Request& request) {
  const std::vector<std::string>& path = request.path;
  const bool reads = request.method == "GET";
  if (path[0] == "datacenters") throw Refusal(410, "deprecated_api_endpoint", "use /locations");
  if (reads && path[0] == "pricing" && path.size() == 1) return Reply{200, Wrapped("pricing", Pricing())};
  if (reads && path[0] == "actions" && path.size() <= 2)
    return Reply{200, path.size() == 1 ? ListNamedActions(project, request) : ShowAction(project, path[1])};
  const auto kind = Kinds().find(path[0]);
  if (kind == Kinds().end()) return std::nullopt;
  if (reads) return Read(project, kind->second, request);
  return kind->second.get ? Write(project, kind->second, request) : std::nullopt;
}

void Refresh(Project& project, Value& body) {
  const auto latest = [&](const Value& action) { return project.actions.all().at(action["id"].integer()); };
  if (body["action"].is_map()) body.Set("action", latest(body["action"]));
  for (const std::string_view key : {"actions", "next_actions"}) {
    if (!body[key].is_list()) continue;
    Value actions = Array();
    for (const Value& action : body[key].list()) actions.Append(latest(action));
    body.Set(key, std::move(actions));
  }
  for (const auto& [plural, kind] : Kinds()) {
    if (!body[kind.noun].is_map()) continue;
    if (const Record* record = FindRecord(project, kind, body[kind.noun]["id"].integer()))
      body.Set(kind.noun, kind.view(project, *record));
  }
}

}  // namespace slipway::fake::cloud
