// The faults that a real server does not show on request. backup/retention_test.cc meets a real one.
#include "clients/s3.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "support/http_server.h"

namespace slipway::clients {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;
using testing::Patiently;
using testing::Reply;

// Gives the replies in turn, and the last one from then on.
class Scripted {
 public:
  explicit Scripted(std::vector<Reply> replies) : replies_(std::move(replies)) {}

  S3 client() const {
    return Must(S3::Open({.endpoint = server_.Url(), .bucket = "b", .transport = {.retry_delay = 1ms}}));
  }
  std::vector<std::string> requests() const {
    std::vector<std::string> lines;
    for (const net::HttpRequest& request : server_.requests())
      lines.push_back(request.method + " " + request.target);
    return lines;
  }

 private:
  const std::vector<Reply> replies_;
  std::atomic<size_t> next_ = 0;
  testing::HttpServer server_{
      [this](const net::HttpRequest&) { return replies_[std::min(next_++, replies_.size() - 1)]; }};
};

Reply Failure(int status, const std::string& code) {
  return {.status = status, .body = "\n <Error><Code>" + code + "</Code><Message>no\x7f</Message></Error>"};
}

// The example "GET Bucket (List Objects)" in Amazon's description of the signature.
TEST(S3, SignsAsAmazonDoes) {
  const net::HttpRequest request = Sign(
      {.host = "examplebucket.s3.amazonaws.com", .path = "/", .query = {{"max-keys", "2"}, {"prefix", "J"}}},
      {.access_key = "example", .secret_key = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}, 1369353600);
  EXPECT_THAT(
      request.Header("Authorization"),
      ::testing::EndsWith("Signature=34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7"));
}

TEST(S3, RepeatsAPartAndTakesAnErrorUnder200ForOne) {
  const testing::TempDir folder;
  ASSERT_OK(WriteFileAtomically(folder / "file", std::string((8 << 20) + 1, 'x'), 0600));
  const Reply stored{.headers = {{"ETag", "\"1\""}}};
  const Scripted store({{.body = "<R><UploadId>u/1</UploadId></R>"},
                        stored,
                        {.raw = "", .then = Reply::Then::kReset},
                        stored,
                        Failure(200, "InvalidPart"),
                        {.status = 204}});
  EXPECT_EQ(MessageOf(store.client().Upload("k", folder / "file", Patiently())),
            "s3://b/k: the store answered 200, InvalidPart: no\\x7f");
  EXPECT_THAT(store.requests(),
              ElementsAre("POST /b/k?uploads=", "PUT /b/k?partNumber=1&uploadId=u%2F1",
                          "PUT /b/k?partNumber=2&uploadId=u%2F1", "PUT /b/k?partNumber=2&uploadId=u%2F1",
                          "POST /b/k?uploadId=u%2F1", "DELETE /b/k?uploadId=u%2F1"));
}

TEST(S3, NeverTakesAFailureForAnEmptyBucket) {
  const auto list = [](const Reply& reply) { return Scripted({reply}).client().List("", Patiently()); };
  EXPECT_TRUE(list(Failure(404, "NoSuchBucket")).Is(ErrorKind::kRefused));
  EXPECT_TRUE(list(Failure(503, "SlowDown")).Is(ErrorKind::kUnavailable));
  EXPECT_THAT(MessageOf(list({.body = "<html>Please log in</html>"})),
              HasSubstr("does not answer as S3 does"));
  EXPECT_THAT(
      MessageOf(list({.body = "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"})),
      HasSubstr("has no end"));
}

TEST(S3, StartsADownloadAfreshThatWasCutShort) {
  const Scripted store(
      {{.raw = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nwh", .then = Reply::Then::kClose},
       {.body = "whole"}});
  std::vector<std::string> attempts;
  const auto open = [&]() -> Result<net::BodySink> {
    attempts.emplace_back();
    return [&](std::string_view piece) -> Status {
      attempts.back() += piece;
      return {};
    };
  };
  EXPECT_OK(store.client().Download("k", open, Patiently()));
  EXPECT_THAT(attempts, ElementsAre("wh", "whole"));
}

}  // namespace
}  // namespace slipway::clients
