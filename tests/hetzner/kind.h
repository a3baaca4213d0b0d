// What the router needs to know of each kind of object.
#pragma once

#include "hetzner/project.h"
#include "hetzner/request.h"
#include "hetzner/views.h"

namespace slipway::fake::cloud {

using Effect = std::function<void()>;

// An endpoint under /actions/ that gives one action.
struct Verb {
  std::string command;
  // Checks the rules and gives the change. It is asked when the request comes, and again when the action is
  // due, since other objects may have changed in between; only the second answer is carried out.
  Effect (*plan)(Project&, Id, const Value& body) = nullptr;
  Resource (*also_held)(Project&, Id, const Value& body) = nullptr;
  bool (*settled)(Project&, Id) = nullptr;
};

struct Kind {
  std::string_view noun;
  std::function<std::vector<const Record*>(Project&)> all;
  std::function<Value(Project&, const Record&)> view;

  // The rest is empty for what can only be read.
  std::function<Record&(Project&, Id)> get;
  bool (*is_name)(std::string_view) = nullptr;
  bool unique_names = false;
  Value (*create)(Project&, const Value& body) = nullptr;
  Reply (*remove)(Project&, Id) = nullptr;
  std::map<std::string, Verb> verbs;
  // Endpoints under /actions/ that start their own actions, and give the whole reply.
  std::map<std::string, Value (*)(Project&, Id, const Value& body)> special_verbs;
};

template <class T>
std::vector<const Record*> RecordsOf(const std::map<Id, T>& table) {
  std::vector<const Record*> records;
  records.reserve(table.size());
  for (const auto& [id, record] : table) records.push_back(&record);
  return records;
}

template <class T>
Kind KindOf(Table<T> Project::* table) {
  return {.noun = T::kNoun,
          .all = [table](Project& project) { return RecordsOf(project.*table); },
          .view = [](Project& project, const Record& r) { return View(project, static_cast<const T&>(r)); },
          .get = [table](Project& project, Id id) -> Record& { return (project.*table).Get(id); },
          .is_name = [](std::string_view name) { return !name.empty() && name.size() <= 128; }};
}

template <auto kTable>
Effect ChangeProtection(Project& project, Id id, const Value& body) {
  Record& record = (project.*kTable).Get(id);
  return
      [&] { record.is_protected = body["delete"].is_bool() ? body["delete"].flag() : record.is_protected; };
}

inline Resource NetworkInBody(Project& /*project*/, Id /*id*/, const Value& body) {
  return {Network::kNoun, body["network"].integer()};
}

Kind ServerKind();
Kind NetworkKind();
Kind FirewallKind();
Kind PlacementGroupKind();
Kind BalancerKind();
Kind VolumeKind();
Kind SshKeyKind();

}  // namespace slipway::fake::cloud
