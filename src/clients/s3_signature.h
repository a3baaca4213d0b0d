// Signing a request to S3-compatible storage: AWS Signature Version 4.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "net/http.h"

namespace slipway::clients {

struct S3Login {
  std::string region = "us-east-1";
  std::string access_key;
  std::string secret_key;
  std::string session_token;  // Only temporary keys have one.
};

// Nothing in it is escaped yet.
struct S3Request {
  std::string method = "GET";
  std::string host;
  std::string path;
  std::map<std::string, std::string> query;
  std::string body;
};

// The signature covers the body.
net::HttpRequest Sign(S3Request request, const S3Login& login, std::int64_t now);

}  // namespace slipway::clients
