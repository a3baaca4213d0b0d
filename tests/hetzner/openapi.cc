#include "hetzner/openapi.h"

#include <mutex>
#include <stdexcept>

#include "base/files.h"
#include "base/text.h"
#include "doc/json.h"

namespace slipway::fake::cloud {
namespace {

using doc::Array;
using doc::Object;
using doc::Value;

// Brings a schema up to date with the changes announced since July 2026, and with its own prose.
Value Amended(const Value& schema) {
  if (schema.is_list()) {
    Value items = Array();
    for (const Value& item : schema.list()) items.Append(Amended(item));
    return items;
  }
  if (!schema.is_map()) return schema;
  Value amended = Object();
  for (const auto& [key, member] : schema.map()) amended.Set(key, Amended(member));

  const Value::Map& members = schema["properties"].map();
  const Value optional_object = Object({{"type", Array({"object", "null"})}});
  if (members.contains("deprecated")) {
    std::vector<std::string> required = schema["required"].texts();
    std::erase(required, "deprecated");
    amended.Set("required", required);
    if (!members.contains("deprecation")) amended.Member("properties").Set("deprecation", optional_object);
  }
  if (members.contains("linux_device") && !members.contains("assignee"))
    amended.Member("properties").Set("assignee", optional_object);
  // "SSH key IDs (integer) or names (string)".
  if (members.contains("ssh_keys") && members.contains("user_data"))
    amended.Member("properties").Member("ssh_keys").Member("items").Set("type", Array({"string", "integer"}));
  return amended;
}

std::optional<Schema> SchemaOfBody(const Value& holder) {
  const Value& schema = holder["content"]["application/json"]["schema"];
  return schema.is_null() ? std::nullopt : std::optional(Schema(Amended(schema)));
}

void Extend(std::vector<Mismatch>& all, const std::vector<Mismatch>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

Operation::Operation(std::string_view path, const Value& description)
    : path_(Split(path.substr(1), '/')), body_(SchemaOfBody(description["requestBody"])) {
  for (const Value& parameter : description["parameters"].list()) {
    (parameter["in"].text() == "path" ? in_path_ : in_query_)
        .emplace(parameter["name"].text(),
                 Parameter{Schema(parameter["schema"]), parameter["required"].flag()});
  }
  for (const auto& [status, reply] : description["responses"].map())
    replies_.emplace(status, SchemaOfBody(reply));
}

bool Operation::Matches(const Request& request) const {
  return std::ranges::equal(path_, request.path, [](const std::string& pattern, const std::string& part) {
    return pattern.starts_with('{') ? part != "actions" : pattern == part;
  });
}

std::vector<Mismatch> Operation::CheckRequest(const Request& request) const {
  std::vector<Mismatch> found;
  for (size_t i = 0; i < path_.size(); ++i) {
    if (!path_[i].starts_with('{')) continue;
    const auto parameter = in_path_.find(path_[i].substr(1, path_[i].size() - 2));
    if (parameter == in_path_.end()) continue;
    const Schema& schema = parameter->second.schema;
    Extend(found, schema.Check(schema.FromTexts({request.path[i]}), "path." + parameter->first));
  }
  for (const auto& [name, value] : request.query) {
    if (!in_query_.contains(name)) found.push_back({"query." + name, "is unknown"});
  }
  for (const auto& [name, parameter] : in_query_) {
    const std::vector<std::string> texts = request.Values(name);
    if (!texts.empty()) {
      Extend(found, parameter.schema.Check(parameter.schema.FromTexts(texts), "query." + name));
    } else if (parameter.required) {
      found.push_back({"query." + name, "is required"});
    }
  }
  if (body_) {
    Extend(found, body_->Check(request.body, "body"));
  } else if (!request.body.is_null() && request.body != Object()) {
    found.push_back({"body", "is not expected"});
  }
  return found;
}

std::vector<Mismatch> Operation::CheckReply(const Reply& reply) const {
  auto described = replies_.find(std::to_string(reply.status));
  if (described == replies_.end()) described = replies_.find(fmt::format("{}xx", reply.status / 100));
  if (described == replies_.end()) return {{"reply", fmt::format("has the unknown status {}", reply.status)}};
  if (described->second) return described->second->Check(reply.body, "reply");
  if (!reply.body.is_null()) return {{"reply", "should be empty"}};
  return {};
}

const OpenApi& OpenApi::Load(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::string, OpenApi> loaded;
  const std::lock_guard lock(mutex);
  if (const auto known = loaded.find(path); known != loaded.end()) return known->second;
  const Result<std::string> text = ReadFile(path);
  if (!text.ok()) throw std::runtime_error(text.error().message);
  const Result<Value> document = doc::ParseJson(*text);
  if (!document.ok()) throw std::runtime_error(document.error().Within(path).message);
  return loaded.try_emplace(path, *document).first->second;
}

OpenApi::OpenApi(const Value& document) {
  for (const auto& [path, methods] : document["paths"].map()) {
    for (const auto& [method, listed] : methods.map()) {
      Value description = listed;
      // Since October 2026 this answers with an action, as the balancer's other changes do.
      if (method == "delete" && path == "/load_balancers/{id}") {
        const Value& like = document["paths"]["/load_balancers/{id}/actions/add_target"]["post"];
        description.Member("responses").Set("201", like["responses"]["201"]);
      }
      operations_[method + " " + Split(path, '/').at(1)].emplace_back(path, description);
    }
  }
}

const Operation* OpenApi::Find(const Request& request) const {
  const auto group = operations_.find(Lower(request.method) + " " + request.path.front());
  if (group == operations_.end()) return nullptr;
  for (const Operation& operation : group->second) {
    if (operation.Matches(request)) return &operation;
  }
  return nullptr;
}

}  // namespace slipway::fake::cloud
