#include "hetzner/request.h"

#include "base/text.h"

namespace slipway::fake::cloud {
namespace {

std::string Unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = text[i] == '%' ? DecodeHex(Lower(text.substr(i + 1, 2))) : std::nullopt;
    if (byte && byte->size() == 1) {
      plain += *byte;
      i += 2;
    } else {
      plain += text[i] == '+' ? ' ' : text[i];
    }
  }
  return plain;
}

}  // namespace

Request::Request(std::string_view http_method, std::string_view target, doc::Value json)
    : method(http_method), body(std::move(json)) {
  if (target.starts_with('/')) target.remove_prefix(1);
  const size_t mark = target.find('?');
  path = Split(target.substr(0, mark), '/');
  if (path.empty()) path.emplace_back();
  if (mark == std::string_view::npos) return;
  for (const std::string& pair : Split(target.substr(mark + 1), '&')) {
    if (pair.empty()) continue;
    const size_t equals = pair.find('=');
    query.emplace_back(Unescape(pair.substr(0, equals)),
                       equals == std::string::npos ? "" : Unescape(pair.substr(equals + 1)));
  }
}

std::vector<std::string> Request::Values(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [key, value] : query) {
    if (key == name) values.push_back(value);
  }
  return values;
}

std::string Request::Parameter(std::string_view name) const {
  const std::vector<std::string> values = Values(name);
  return values.empty() ? "" : values.back();
}

}  // namespace slipway::fake::cloud
