// Checks requests and replies against Hetzner's OpenAPI document.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hetzner/request.h"
#include "hetzner/schema.h"

namespace slipway::fake::cloud {

class Operation {
 public:
  Operation(std::string_view path, const doc::Value& description);

  bool Matches(const Request& request) const;
  std::vector<Mismatch> CheckRequest(const Request& request) const;
  std::vector<Mismatch> CheckReply(const Reply& reply) const;

 private:
  struct Parameter {
    Schema schema;
    bool required = false;
  };
  std::vector<std::string> path_;
  std::map<std::string, Parameter> in_path_, in_query_;
  std::optional<Schema> body_;
  std::map<std::string, std::optional<Schema>> replies_;  // By "200" or "4xx".
};

class OpenApi {
 public:
  // Reads each file once in a process. Throws if it cannot.
  static const OpenApi& Load(const std::string& path);
  explicit OpenApi(const doc::Value& document);

  // Null if the document has no such operation.
  const Operation* Find(const Request& request) const;

 private:
  std::map<std::string, std::vector<Operation>> operations_;  // By "get servers".
};

}  // namespace slipway::fake::cloud
