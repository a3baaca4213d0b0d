// One bucket of S3-compatible storage.
#pragma once

#include <cstdint>
#include <map>

#include "clients/s3_signature.h"
#include "doc/xml.h"
#include "net/download.h"

namespace slipway::clients {

struct S3Options {
  std::string endpoint;  // A URL.
  std::string bucket;
  bool bucket_in_host = false;  // As "BUCKET.ENDPOINT/KEY", in place of "ENDPOINT/BUCKET/KEY".
  S3Login login;
  net::DownloadOptions transport;
  int page_size = 1000;
};

// Every request is one that can be repeated, and is after a broken connection, 408, 429 or 5xx. Only a key
// that a bucket lacks is kNotFound: a missing bucket is a mistake, and not an empty one.
class S3 {
 public:
  static Result<S3> Open(S3Options options);

  // The object appears whole or not at all. A large file goes in parts, of which one is in memory at a time.
  Status Upload(const std::string& key, const std::string& path, const Context& context) const;
  Status Download(const std::string& key, const net::OpenSink& open_sink, const Context& context) const;
  // The keys that start with `prefix` and have no '/' after it, with their sizes.
  Result<std::map<std::string, std::int64_t>> List(const std::string& prefix, const Context& context) const;
  // Absent is success.
  Status Remove(const std::string& key, const Context& context) const;

 private:
  struct Answer {
    doc::XmlElement xml;
    std::string tag;
  };

  S3(S3Options options, net::Url url) : options_(std::move(options)), url_(std::move(url)) {}
  // `request.path` is the key. With a sink, the body goes there.
  Result<Answer> Call(const S3Request& request, const Context& context,
                      const net::OpenSink& open_sink = nullptr) const;
  Result<Answer> CallOnce(S3Request request, const Context& context, const net::OpenSink& open_sink) const;
  Status UploadParts(const std::string& key, const std::string& upload, const std::string& path,
                     std::int64_t size, const Context& context) const;

  S3Options options_;
  net::Url url_;
};

}  // namespace slipway::clients
