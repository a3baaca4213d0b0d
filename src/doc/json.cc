#include "doc/json.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

namespace slipway::doc {
namespace {

using Json = nlohmann::json;

// Builds the tree straight from the parser's events.
class Builder final : public Json::json_sax_t {
 public:
  bool null() override { return Add({}); }
  bool boolean(bool flag) override { return Add(flag); }
  bool number_integer(std::int64_t number) override { return Add(number); }
  bool number_unsigned(std::uint64_t number) override {
    if (number > std::numeric_limits<std::int64_t>::max()) return Add(static_cast<double>(number));
    return Add(number);
  }
  bool number_float(double number, const std::string& /*text*/) override { return Add(number); }
  bool string(std::string& text) override { return Add(std::move(text)); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Open(Object()); }
  bool start_array(size_t /*size*/) override { return Open(Array()); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }
  bool key(std::string& name) override {
    open_.back().key = std::move(name);
    return true;
  }
  // The library's own message quotes the input, which may hold a secret.
  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& /*cause*/) override {
    problem = fmt::format("invalid JSON at byte {}", position);
    return false;
  }

  Value root;
  std::string problem;

 private:
  struct Container {
    Value value;
    std::string key;
  };

  bool Add(Value value) {
    if (open_.empty()) {
      root = std::move(value);
    } else if (open_.back().value.is_list()) {
      open_.back().value.Append(std::move(value));
    } else {
      open_.back().value.Set(open_.back().key, std::move(value));
    }
    return true;
  }
  bool Open(Value container) {
    if (open_.size() == kMaxJsonDepth) {
      problem = fmt::format("JSON nested more than {} deep", kMaxJsonDepth);
      return false;
    }
    open_.push_back({std::move(container)});
    return true;
  }
  bool Close() {
    Value finished = std::move(open_.back().value);
    open_.pop_back();
    return Add(std::move(finished));
  }

  std::vector<Container> open_;
};

void WriteText(const std::string& text, std::string& out) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  }
}

// Straight from our tree, since a copy as the library's would double a large one. With no `indent`, on one
// line.
void Write(const Value& value, std::optional<size_t> indent, std::string& out) {
  if (value.is_text()) return WriteText(value.text(), out);
  if (!value.is_list() && !value.is_map()) {
    out += value.is_integer() ? std::to_string(value.integer())
           : value.is_real()  ? Json(value.real()).dump()
           : value.is_null()  ? "null"
           : value.flag()     ? "true"
                              : "false";
    return;
  }
  const size_t width = indent.value_or(0) + 2;
  const std::optional<size_t> deeper = indent ? std::optional(width) : std::nullopt;
  bool first = true;
  const auto begin_item = [&] {
    if (!std::exchange(first, false)) out += ',';
    if (indent) out.append(1, '\n').append(width, ' ');
  };
  out += value.is_list() ? '[' : '{';
  for (const Value& item : value.list()) {
    begin_item();
    Write(item, deeper, out);
  }
  for (const auto& [key, member] : value.map()) {
    begin_item();
    WriteText(key, out);
    out += indent ? ": " : ":";
    Write(member, deeper, out);
  }
  if (indent && !first) out.append(1, '\n').append(*indent, ' ');
  out += value.is_list() ? ']' : '}';
}

}  // namespace

Result<Value> ParseJson(std::string_view text) {
  Builder builder;
  if (!Json::sax_parse(text.begin(), text.end(), &builder)) return Refused("{}", builder.problem);
  return std::move(builder.root);
}

std::string ToJson(const Value& value) {
  std::string out;
  Write(value, std::nullopt, out);
  return out;
}

std::string ToPrettyJson(const Value& value) {
  std::string out;
  Write(value, 0, out);
  out += '\n';
  return out;
}

}  // namespace slipway::doc
