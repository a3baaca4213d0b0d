#include "clients/s3.h"

#include <sys/stat.h>

#include <set>

#include "base/files.h"
#include "base/percent.h"
#include "base/text.h"

namespace slipway::clients {
namespace {

// S3 wants at least 5 MiB in each part but the last, and at most 10,000 parts.
constexpr std::int64_t kPartSize = 8 << 20;
constexpr std::int64_t kMostParts = 10'000;
constexpr size_t kLongestAnswer = 8 << 20;
constexpr Duration kAbortTimeout = 20s;

Error Complaint(int status, const doc::XmlElement& xml) {
  const std::string code = xml.TextOf("Code");
  const bool passing = status == 408 || status == 429 || (status >= 500 && status != 501) ||
                       code == "InternalError" || code == "SlowDown" || code == "RequestTimeout";
  const ErrorKind kind = code == "NoSuchKey" ? ErrorKind::kNotFound
                         : passing           ? ErrorKind::kUnavailable
                                             : ErrorKind::kRefused;
  std::string message = fmt::format("the store answered {}", status);
  // The rest of the answer may repeat the request, with its token.
  if (!code.empty()) message += Printable(fmt::format(", {:.100}: {:.300}", code, xml.TextOf("Message")));
  if (!xml.TextOf("Region").empty())
    message += Printable(fmt::format("\nhint: the bucket's region is {:.100}", xml.TextOf("Region")));
  return {kind, message};
}

}  // namespace

Result<S3> S3::Open(S3Options options) {
  TRY_ASSIGN(net::Url url, net::Url::Parse(options.endpoint));
  if (!url.credentials.empty() || url.target != "/")
    return Refused("the endpoint must be only a scheme, a host and perhaps a port");
  if (options.bucket.empty() || PercentEncode(options.bucket) != options.bucket || options.bucket[0] == '.')
    return Refused("'{}' is not the name of a bucket", Printable(options.bucket));
  if (options.bucket_in_host) url.origin.host.insert(0, options.bucket + ".");
  return S3(std::move(options), std::move(url));
}

Result<S3::Answer> S3::CallOnce(S3Request request, const Context& context,
                                const net::OpenSink& open_sink) const {
  request.host = url_.Authority();
  const std::string bucket = options_.bucket_in_host ? "" : "/" + options_.bucket;
  request.path = request.path.empty() && !bucket.empty() ? bucket : bucket + "/" + request.path;
  std::string body;
  net::BodySink sink = [&](std::string_view piece) -> Status {
    body += piece;
    return body.size() > kLongestAnswer ? Refused("the store's answer is too long") : Status();
  };
  if (open_sink) {
    TRY_ASSIGN(sink, open_sink());
  }
  const Result<net::HttpResponse> response =
      net::SendOutside(url_, Sign(std::move(request), options_.login, context.clock().UnixSeconds()), sink,
                       options_.transport, context);
  if (response.Is(ErrorKind::kOutcomeUnknown)) return Unavailable("{}", response.error().message);
  TRY(response);
  // A store that is slow to join parts sends spaces meanwhile, and then perhaps an error under the status
  // 200.
  Answer answer{doc::ParseXml(Trim(response->successful() ? body : response->body)).ValueOr({}),
                response->Header("ETag")};
  if (!response->successful() || answer.xml.name == "Error") return Complaint(response->status, answer.xml);
  return answer;
}

Result<S3::Answer> S3::Call(const S3Request& request, const Context& context,
                            const net::OpenSink& open_sink) const {
  Answer answer;
  TRY(net::WithRetries(options_.transport, context, [&]() -> Status {
        TRY_ASSIGN(answer, CallOnce(request, context, open_sink));
        return {};
      }).Within(Printable(fmt::format("s3://{}/{}", options_.bucket, request.path))));
  return answer;
}

Status S3::UploadParts(const std::string& key, const std::string& upload, const std::string& path,
                       std::int64_t size, const Context& context) const {
  const auto part_size = static_cast<size_t>(std::max(kPartSize, size / kMostParts + 1));
  S3Request part{.method = "PUT", .path = key, .query = {{"uploadId", upload}}};
  std::string parts;
  int number = 0;
  const auto send = [&]() -> Status {
    part.query["partNumber"] = std::to_string(++number);
    TRY_ASSIGN(const Answer stored, Call(part, context));
    parts += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", number,
                         doc::EscapeXml(stored.tag));
    part.body.clear();
    return {};
  };
  TRY(ReadInPieces(path, [&](std::string_view piece) -> Status {
    // Some stores want parts of one size.
    const std::string_view fits = piece.substr(0, part_size - part.body.size());
    part.body += fits;
    if (part.body.size() == part_size) TRY(send());
    part.body += piece.substr(fits.size());
    return {};
  }));
  if (!part.body.empty()) TRY(send());
  TRY_ASSIGN(const Answer joined,
             Call({.method = "POST",
                   .path = key,
                   .query = {{"uploadId", upload}},
                   .body = "<CompleteMultipartUpload>" + parts + "</CompleteMultipartUpload>"},
                  context));
  if (joined.xml.name == "CompleteMultipartUploadResult") return {};
  return OutcomeUnknown("the store did not say that it had joined the parts of {}", Printable(key));
}

Status S3::Upload(const std::string& key, const std::string& path, const Context& context) const {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return SystemError("cannot read " + path);
  if (file.st_size <= kPartSize) {
    TRY_ASSIGN(std::string content, ReadFile(path, kPartSize));
    TRY_ASSIGN(const Answer stored,
               Call({.method = "PUT", .path = key, .body = std::move(content)}, context));
    return stored.tag.empty() ? Refused("{} does not answer as S3 does", url_.Authority()) : Status();
  }
  TRY_ASSIGN(const Answer begun, Call({.method = "POST", .path = key, .query = {{"uploads", ""}}}, context));
  const std::string upload = begun.xml.TextOf("UploadId");
  if (upload.empty()) return Refused("{} does not answer as S3 does", url_.Authority());
  Status status = UploadParts(key, upload, path, file.st_size, context);
  // Parts that are left are paid for, and no listing shows them.
  if (!status.ok()) {
    std::ignore = Call({.method = "DELETE", .path = key, .query = {{"uploadId", upload}}},
                       context.Detached().WithTimeout(kAbortTimeout));
  }
  return status;
}

Status S3::Download(const std::string& key, const net::OpenSink& open_sink, const Context& context) const {
  TRY(Call({.path = key}, context, open_sink));
  return {};
}

Result<std::map<std::string, std::int64_t>> S3::List(const std::string& prefix,
                                                     const Context& context) const {
  S3Request request{.query = {{"list-type", "2"},
                              {"prefix", prefix},
                              {"delimiter", "/"},
                              {"max-keys", std::to_string(options_.page_size)}}};
  std::map<std::string, std::int64_t> sizes;
  for (std::set<std::string> seen{""};;) {
    TRY_ASSIGN(const Answer page, Call(request, context));
    if (page.xml.name != "ListBucketResult")
      return Refused("{} does not answer as S3 does", url_.Authority());
    for (const doc::XmlElement& entry : page.xml.children) {
      if (entry.name == "Contents" && entry.TextOf("Key").starts_with(prefix))
        sizes[entry.TextOf("Key")] = ParseInteger(entry.TextOf("Size")).value_or(0);
    }
    if (page.xml.TextOf("IsTruncated") != "true") return sizes;
    const std::string& next = request.query["continuation-token"] = page.xml.TextOf("NextContinuationToken");
    if (!seen.insert(next).second) return Refused("the listing of {} has no end", options_.bucket);
  }
}

Status S3::Remove(const std::string& key, const Context& context) const {
  const Result<Answer> removed = Call({.method = "DELETE", .path = key}, context);
  return removed.ok() || removed.Is(ErrorKind::kNotFound) ? Status() : removed.error();
}

}  // namespace slipway::clients
