#include "clients/image_pull.h"

#include <gmock/gmock.h>

#include "support/registry.h"

namespace slipway::clients {
namespace {

using ::testing::HasSubstr;
using testing::HttpServer;
using testing::MessageOf;
using testing::Must;
using testing::Reply;
using Request = net::HttpRequest;

TEST(ImageReference, IsCompletedAsARuntimeCompletesIt) {
  const std::string digest = "@sha256:" + std::string(64, 'a');
  const std::map<std::string, std::string> cases{{"busybox", "docker.io/library/busybox:latest"},
                                                 {"team/app:1.0", "docker.io/team/app:1.0"},
                                                 {"index.docker.io/nginx:1", "docker.io/library/nginx:1"},
                                                 {"localhost/app", "localhost/app:latest"},
                                                 {"host:5000/a/b", "host:5000/a/b:latest"},
                                                 {"[::1]:5000/a:V_1", "[::1]:5000/a:V_1"},
                                                 {"r.test/a:1" + digest, "r.test/a" + digest}};
  for (const auto& [given, full] : cases) EXPECT_EQ(Must(ImageReference::Parse(given)).ToString(), full);
  for (const char* bad : {"", "a:", "a//b", "r.test/../b", "r.test/App", "a b", "a@sha256:12", "a@md5:1",
                          "https://r.test/a", "r.test:x/a", "a:-1", "a:1?x", "r.test/"}) {
    EXPECT_THAT(MessageOf(ImageReference::Parse(bad)), HasSubstr("is not an image")) << bad;
  }
}

class ImagePull : public ::testing::Test {
 protected:
  ImagePull() { content_.Tag("1", image_); }

  static RegistryEndpoint At(const HttpServer& server, const std::string& login = "") {
    return {.api = Must(net::Url::Parse(server.Url("/v2"))),
            .login = login,
            .options = {.proxy = {}, .retry_delay = 1ms}};
  }
  Result<Image> From(const std::vector<RegistryEndpoint>& endpoints, const std::string& suffix = ":1",
                     const std::string& arch = "amd64") {
    return PullImage(Must(ImageReference::Parse("r.test/team/app" + suffix)), arch, endpoints, cache_,
                     testing::Patiently());
  }
  Result<Image> Pull(const std::string& suffix, const std::string& arch = "amd64") {
    return From({At(open_)}, suffix, arch);
  }
  static Reply Challenge(const std::string& text) {
    return {.status = 401, .headers = {{"WWW-Authenticate", text}}};
  }
  static bool IsForBlob(const Request& request) {
    return request.target.find("/blobs/") != std::string::npos;
  }

  testing::TempDir folder_;
  ArtifactCache cache_{folder_.path()};
  testing::RegistryContent content_;
  const doc::Value image_ = content_.AddImage("amd64", "a layer");
  const std::string layer_ = crypto::Sha256("a layer");
  HttpServer open_{[this](const Request& request) { return content_.Serve(request); }};
};

TEST_F(ImagePull, TakesOnlyThePlatformFromEitherKindOfIndex) {
  for (const auto& [list, type] : {std::pair(testing::kOciIndex, testing::kOciManifest),
                                   std::pair(testing::kDockerList, testing::kDockerManifest)}) {
    doc::Value newer = content_.AddImage("amd64", "for newer processors", type);
    newer.Member("platform").Set("variant", "v3");
    doc::Value arm = content_.AddImage("arm64", "arm", type);
    arm.Member("platform").Set("variant", "v8");
    content_.Tag("2", content_.AddIndex({newer, arm, content_.AddImage("amd64", "a layer", type)}, list));
    const Image image = Must(Pull(":2"));
    EXPECT_EQ(image.root.media_type, type);
    EXPECT_EQ(image.blobs.size(), 3);
    EXPECT_TRUE(image.blobs.contains(layer_) && cache_.Has(layer_));
    EXPECT_TRUE(Must(Pull(":2", "arm64")).blobs.contains(crypto::Sha256("arm")));
  }
  EXPECT_FALSE(cache_.Has(crypto::Sha256("for newer processors")));
}

TEST_F(ImagePull, KeepsTheIndexesThatADigestPins) {
  const std::string digest = content_.AddIndex({content_.AddIndex({image_})})["digest"].text();
  const Image image = Must(Pull(":ignored@" + digest));
  EXPECT_EQ("sha256:" + image.root.sha256, digest);
  EXPECT_EQ(image.blobs.size(), 5);
}

TEST_F(ImagePull, SaysWhatIsWrongWithAnImage) {
  content_.Tag("index", content_.AddIndex({image_}));
  content_.Put("old", R"({"schemaVersion": 1})");
  content_.Put("page", "<html>");
  content_.Tag("escape", content_.AddIndex({doc::Object({{"digest", "sha256:../../x"}, {"size", 1}})}));
  doc::Value misstated = image_;
  misstated.Set("size", 1);
  content_.Tag("size", content_.AddIndex({misstated}));
  EXPECT_THAT(MessageOf(Pull(":1", "arm64")), HasSubstr("not built for linux/arm64, only for linux/amd64"));
  EXPECT_THAT(MessageOf(Pull(":index", "arm64")),
              HasSubstr("not built for linux/arm64, only for linux/amd64"));
  EXPECT_THAT(MessageOf(Pull(":none")), HasSubstr("answered 404 (manifest unknown)"));
  EXPECT_THAT(MessageOf(Pull(":old")), HasSubstr("schema 1"));
  EXPECT_THAT(MessageOf(Pull(":page")), HasSubstr("malformed"));
  EXPECT_THAT(MessageOf(Pull(":escape")), HasSubstr("a digest must be"));
  EXPECT_THAT(MessageOf(Pull(":size")), HasSubstr("is listed with 1"));
}

TEST_F(ImagePull, RefusesWhatDoesNotHaveItsDigest) {
  content_.Put("sha256:" + layer_, "a liar!");
  EXPECT_THAT(MessageOf(Pull(":1")), HasSubstr("a blob does not match its checksum"));
  content_.Put("sha256:" + layer_, "a layer, and more");
  EXPECT_THAT(MessageOf(Pull(":1")), HasSubstr("larger than the 7 bytes"));
  EXPECT_FALSE(cache_.Has(layer_));

  const HttpServer announcing([&](const Request& request) {
    Reply reply = content_.Serve(request);
    reply.headers.emplace_back("Docker-Content-Digest", "sha256:" + layer_);
    return reply;
  });
  EXPECT_THAT(MessageOf(From({At(announcing)})), HasSubstr("its manifest does not match its checksum"));
  content_.Tag(image_["digest"].text(), content_.AddImage("amd64", "another"));
  EXPECT_THAT(MessageOf(Pull("@" + image_["digest"].text())),
              HasSubstr("its manifest does not match its checksum"));
}

TEST_F(ImagePull, LogsInWithAPasswordThatNoBlobStoreSees) {
  const HttpServer registry([&](const Request& request) {
    if (request.Header("Authorization") != "Basic " + Base64("me:secret"))
      return Challenge(R"(Basic realm="x")");
    if (IsForBlob(request)) return Reply{.status = 307, .headers = {{"Location", open_.Url(request.target)}}};
    return content_.Serve(request);
  });
  EXPECT_THAT(MessageOf(From({At(registry)})),
              HasSubstr("give containerd.credentials a login for 127.0.0.1:"));
  EXPECT_THAT(MessageOf(From({At(registry, "me:wrong")})),
              HasSubstr("answered 401; check the image's name, and the login"));
  ASSERT_OK(From({At(registry, "me:secret")}));
  ASSERT_EQ(open_.requests().size(), 2);
  for (const Request& request : open_.requests()) EXPECT_EQ(request.Header("Authorization"), "");
}

TEST_F(ImagePull, GetsANewTokenWhenOneHasLapsed) {
  std::atomic<int> served = 0;
  const HttpServer tokens([&](const Request&) {
    return Reply{
        .body = doc::ToJson(doc::Object({{served == 0 ? "token" : "access_token", std::to_string(served)}}))};
  });
  const HttpServer registry([&](const Request& request) {
    if (request.Header("Authorization") != "Bearer " + std::to_string(served))
      return Challenge(
          fmt::format(R"(Basic realm="a, b", bearer Realm="{}", scope="x:pull,push",service=r.test)",
                      tokens.Url("/t?a=b")));
    ++served;
    return content_.Serve(request);
  });
  ASSERT_OK(From({At(registry, "me:secret")}));
  ASSERT_EQ(tokens.requests().size(), 3);
  EXPECT_EQ(tokens.requests()[0].target, "/t?a=b&scope=repository%3Ateam%2Fapp%3Apull&service=r.test");
  EXPECT_EQ(tokens.requests()[0].Header("Authorization"), "Basic " + Base64("me:secret"));
}

TEST_F(ImagePull, DoesNotAnswerTheChallengeOfABlobStore) {
  const HttpServer store(
      [&](const Request&) { return Challenge("Bearer realm=\"" + open_.Url("/t") + "\""); });
  const HttpServer registry(
      [&](const Request&) { return Reply{.status = 302, .headers = {{"Location", store.Url("/")}}}; });
  EXPECT_THAT(MessageOf(From({At(registry, "me:secret")})), HasSubstr("answered 401"));
  EXPECT_TRUE(open_.requests().empty());
}

TEST_F(ImagePull, TrustsTheGivenCaAndNeverLeavesHttps) {
  const testing::TestCa ca;
  const HttpServer registry(
      [&](const Request& request) {
        if (request.target.ends_with("/token")) return Challenge("Bearer realm=\"" + open_.Url("/t") + "\"");
        if (request.target.ends_with("/moved"))
          return Reply{.status = 307, .headers = {{"Location", open_.Url("/1")}}};
        return content_.Serve(request);
      },
      ca.Server());
  RegistryEndpoint endpoint = At(registry, "me:secret");
  endpoint.options.ca_pem = testing::TestCa().pem();
  EXPECT_FALSE(From({endpoint}).ok());
  endpoint.options.skip_verification = true;
  EXPECT_OK(From({endpoint}));
  endpoint.options = {.proxy = {}, .ca_pem = ca.pem()};
  EXPECT_OK(From({endpoint}));
  EXPECT_THAT(MessageOf(From({endpoint}, ":token")), HasSubstr("from https to http://"));
  EXPECT_THAT(MessageOf(From({endpoint}, ":moved")), HasSubstr("from https to http://"));
  EXPECT_TRUE(open_.requests().empty());
}

TEST_F(ImagePull, StartsABrokenTransferAfresh) {
  std::atomic<int> tries = 0;
  const HttpServer flaky([&](const Request& request) {
    if (request.target.ends_with(layer_) && ++tries < 3)
      return Reply{.raw = "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\na l", .then = Reply::Then::kClose};
    return content_.Serve(request);
  });
  EXPECT_OK(From({At(flaky)}));
  EXPECT_EQ(tries, 3);
}

TEST_F(ImagePull, GoesOnFromAMirrorThatIsDownOrLoops) {
  const HttpServer down([](const Request&) { return Reply{.status = 503}; });
  const HttpServer looping(
      [](const Request&) { return Reply{.status = 302, .headers = {{"Location", "/again"}}}; });
  RegistryEndpoint mirror = At(down);
  mirror.mirrored = "r.test";
  EXPECT_OK(From({mirror, At(looping), At(open_)}));
  ASSERT_EQ(down.requests().size(), 3);
  EXPECT_EQ(down.requests()[0].target, "/v2/team/app/manifests/1?ns=r.test");
  EXPECT_THAT(MessageOf(From({mirror, At(looping)})),
              ::testing::AllOf(HasSubstr("answered 503"), HasSubstr("more than 10 redirects")));
}

TEST_F(ImagePull, GoesThroughTheProxy) {
  RegistryEndpoint endpoint{.api = Must(net::Url::Parse("http://r.test/v2")),
                            .options = {.proxy = {.http_proxy = open_.Url()}}};
  ASSERT_OK(From({endpoint}));
  EXPECT_EQ(open_.requests()[0].target, "http://r.test/v2/team/app/manifests/1");
}

}  // namespace
}  // namespace slipway::clients
