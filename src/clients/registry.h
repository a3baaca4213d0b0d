// Reading one repository of a registry, by the OCI distribution protocol.
#pragma once

#include <string>

#include "net/download.h"

namespace slipway::clients {

// A registry, or a mirror of one.
struct RegistryEndpoint {
  net::Url api;  // Its target is "/v2" or the like, without a last slash.
  // For a mirror: the registry that it is asked to stand in for.
  std::string mirrored;
  std::string login;  // "user:password", or empty.
  net::DownloadOptions options;
};

// Logs in when it is challenged to, with the password or with a token for it. Those go to the registry and to
// the token service that it names, and never to where either redirects. Not thread-safe.
class Repository {
 public:
  Repository(RegistryEndpoint endpoint, std::string name)
      : endpoint_(std::move(endpoint)), name_(std::move(name)) {}

  // `path` is "manifests/REFERENCE" or "blobs/DIGEST". Retries and fails as net::Download does. Gives the
  // response's headers.
  Result<net::HttpHeaders> Get(const std::string& path, const std::string& accept,
                               const net::OpenSink& open_sink, const Context& context);

 private:
  struct Answer {
    net::Url from;
    net::HttpResponse response;
  };

  Result<net::HttpHeaders> Attempt(const net::Url& url, const std::string& accept, const net::BodySink& sink,
                                   const Context& context);
  Result<Answer> Follow(const net::Url& start, const std::string& authorization, const std::string& accept,
                        const net::BodySink& sink, const Context& context) const;
  Result<net::HttpResponse> Send(const net::Url& url, const net::HttpRequest& request,
                                 const net::BodySink& sink, const Context& context) const;
  Status LogIn(const net::HttpHeaders& challenges, const Context& context);
  Result<std::string> FetchToken(const std::string& realm, const std::string& service,
                                 const Context& context) const;
  std::string BasicAuthorization() const;
  Error Failure(const Answer& answer) const;

  const RegistryEndpoint endpoint_;
  const std::string name_;
  std::string authorization_;
};

// Collects a body in `text`, and fails beyond `limit`.
net::BodySink SinkInto(std::string& text, size_t limit);

}  // namespace slipway::clients
