#include "hetzner/listing.h"

#include <ranges>

#include "base/text.h"

namespace slipway::fake::cloud {
namespace {

constexpr std::int64_t kDefaultPage = 25;
constexpr std::int64_t kLargestPage = 50;

std::int64_t PositiveParameter(const Request& request, std::string_view name, std::int64_t otherwise) {
  const std::string text = request.Parameter(name);
  const std::int64_t number = text.empty() ? otherwise : ParseInteger(text).value_or(0);
  if (number < 1) throw Invalid(name, "must be a positive number");
  return number;
}

// Only the items of the page that was asked for are made.
Value Page(const Request& request, std::string_view key, std::int64_t total,
           const std::function<Value(std::int64_t)>& item) {
  const std::int64_t page = PositiveParameter(request, "page", 1);
  const std::int64_t size = std::min(PositiveParameter(request, "per_page", kDefaultPage), kLargestPage);
  const std::int64_t last = std::max<std::int64_t>(1, (total + size - 1) / size);
  Value reply = Object({{key, Array()}});
  if (page <= last) {
    for (std::int64_t i = (page - 1) * size; i < std::min(total, page * size); ++i)
      reply.Member(key).Append(item(i));
  }
  reply.Member("meta").Set("pagination", Object({{"page", page},
                                                 {"per_page", size},
                                                 {"previous_page", page > 1 ? Value(page - 1) : Value()},
                                                 {"next_page", page < last ? Value(page + 1) : Value()},
                                                 {"last_page", last},
                                                 {"total_entries", total}}));
  return reply;
}

// `field_of` gives an item's number or text for a field. The first `sort` parameter counts most.
template <class Item, class FieldOf>
void Sort(std::vector<Item>& items, const Request& request, const FieldOf& field_of) {
  const std::vector<std::string> orders = request.Values("sort");
  for (const std::string& order : orders | std::views::reverse) {
    const std::string field = order.substr(0, order.find(':'));
    const auto key = [&](const Item& item) {
      const Value value = field_of(item, field);
      return std::pair(value.integer(), value.text());
    };
    std::ranges::stable_sort(items, [&](const Item& a, const Item& b) {
      return order.ends_with(":desc") ? key(b) < key(a) : key(a) < key(b);
    });
  }
}

bool Admits(const std::vector<std::string>& wanted, const std::string& actual) {
  return wanted.empty() || Contains(wanted, actual);
}

}  // namespace

Value ListObjects(Project& project, const Kind& kind, const Request& request) {
  std::vector<const Record*> records = kind.all(project);
  const std::vector<std::string> names = request.Values("name");
  const Selector selector(request.Parameter("label_selector"));
  std::erase_if(records,
                [&](const Record* r) { return !Admits(names, r->name) || !selector.Matches(r->labels); });
  for (const std::string_view field : {"status", "type", "architecture", "fingerprint"}) {
    const std::vector<std::string> wanted = request.Values(field);
    if (wanted.empty()) continue;
    std::erase_if(records,
                  [&](const Record* r) { return !Admits(wanted, kind.view(project, *r)[field].text()); });
  }
  Sort(records, request, [&](const Record* record, const std::string& field) -> Value {
    if (field == "id") return record->id;
    if (field == "name") return record->name;
    return field == "created" ? Value(record->created) : kind.view(project, *record)[field];
  });
  return Page(request, request.path.front(), std::ssize(records),
              [&](std::int64_t index) { return kind.view(project, *records[index]); });
}

Value ListNamedActions(const Project& project, const Request& request) {
  const std::vector<std::string> ids = request.Values("id");
  if (ids.empty()) throw Invalid("id", "is required");
  Value reply = Object({{"actions", Array()}});
  for (const std::string& id : ids) {
    const auto action = project.actions.all().find(ParseInteger(id).value_or(0));
    if (action != project.actions.all().end()) reply.Member("actions").Append(action->second);
  }
  return reply;
}

Value ListActionsOf(const Project& project, const Resource& resource, const Request& request) {
  const std::vector<std::string> ids = request.Values("id");
  const std::vector<std::string> statuses = request.Values("status");
  const auto is_meant = [&](const Value& other) {
    return other["type"].text() == resource.type &&
           (resource.id == 0 || other["id"].integer() == resource.id);
  };
  std::vector<const Value*> actions;
  for (const auto& [id, action] : project.actions.all()) {
    if (Admits(statuses, action["status"].text()) && Admits(ids, std::to_string(id)) &&
        std::ranges::any_of(action["resources"].list(), is_meant))
      actions.push_back(&action);
  }
  Sort(actions, request, [](const Value* action, const std::string& field) { return (*action)[field]; });
  return Page(request, "actions", std::ssize(actions), [&](std::int64_t index) { return *actions[index]; });
}

}  // namespace slipway::fake::cloud
