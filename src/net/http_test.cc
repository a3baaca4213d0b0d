// Sockets, TLS, the HTTP client and downloads, against servers on loopback.
#include "net/http.h"

#include <gmock/gmock.h>
#include <sys/un.h>

#include "base/parallel.h"
#include "net/download.h"
#include "support/closed_port.h"
#include "support/http_server.h"

namespace slipway::net {
namespace {

using testing::ClosedPort;
using testing::Eventually;
using ::testing::HasSubstr;
using testing::HttpServer;
using testing::MessageOf;
using testing::Must;
using testing::Patiently;
using testing::Reply;
using testing::TestCa;
using Then = Reply::Then;

const HttpRequest kGet{.target = "/"};

HttpServer::Handler Always(const Reply& reply) {
  return [reply](const HttpRequest&) { return reply; };
}

TEST(Socket, ConnectsByNameAndByPath) {
  const Fd listener = Must(Listen({"127.0.0.1", 0}));
  const int port = Must(LocalPort(listener.get()));
  const Fd client = Must(Connect({"localhost", port}, Patiently()));
  EXPECT_OK(Accept(listener.get(), Patiently()));
  EXPECT_THAT(MessageOf(Listen({"127.0.0.1", port})), HasSubstr("already in use"));

  const testing::TempDir folder;
  const std::string path = folder / "socket";
  EXPECT_TRUE(ConnectUnix(path, Patiently()).Is(ErrorKind::kUnavailable));
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const Fd local(socket(AF_UNIX, SOCK_STREAM, 0));
  ASSERT_EQ(bind(local.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)), 0);
  ASSERT_EQ(listen(local.get(), 1), 0);
  EXPECT_OK(ConnectUnix(path, Patiently()));
  EXPECT_TRUE(ConnectUnix(path + std::string(200, 'x'), Patiently()).Is(ErrorKind::kRefused));
}

// Everything here holds with TLS and without.
class Http : public ::testing::TestWithParam<bool> {
 protected:
  const HttpClient& Serve(HttpServer::Handler handler) {
    server_.emplace(std::move(handler), GetParam() ? std::optional(ca_.Server()) : std::nullopt);
    return client_.emplace(server_->where(),
                           GetParam() ? std::optional(TlsOptions{.ca_pem = ca_.pem()}) : std::nullopt);
  }

  TestCa ca_;
  std::optional<HttpServer> server_;
  std::optional<HttpClient> client_;
};
INSTANTIATE_TEST_SUITE_P(PlainAndTls, Http, ::testing::Bool());

TEST_P(Http, CarriesLargeMessagesOverOneConnection) {
  const HttpClient& client = Serve([](const HttpRequest& request) {
    return Reply{.status = 201, .body = request.body, .headers = {{"X-Echo", request.Header("x-note")}}};
  });
  for (const size_t size : {0, 12 << 20, 1}) {
    const std::string note(20'000, 'n');
    const HttpRequest request{"POST", "/echo", {{"X-Note", note}}, std::string(size, 'b')};
    const HttpResponse response = Must(client.Send(request, Patiently()));
    EXPECT_EQ(response.status, 201);
    EXPECT_TRUE(response.body == request.body);
    EXPECT_TRUE(response.Header("x-echo") == note);
  }
  EXPECT_EQ(server_->accepted(), 1);
  EXPECT_EQ(server_->requests().at(0).Header("Host"), server_->where().ToString());
}

TEST_P(Http, ThreadsGetTheirOwnAnswers) {
  const HttpClient& client = Serve([](const HttpRequest& request) { return Reply{.body = request.target}; });
  ForEachParallel(200, 4, [&](size_t i) {
    const std::string target = fmt::format("/{}", i);
    EXPECT_EQ(Must(client.Send({.target = target}, Patiently())).body, target);
  });
  EXPECT_LE(client.connections_opened(), 4);
}

TEST_P(Http, ReplacesAConnectionThatWasClosedWhileIdle) {
  const HttpClient& client = Serve(Always({.then = Then::kClose}));
  ASSERT_OK(client.Send(kGet, Patiently()));
  ASSERT_TRUE(Eventually([&] { return server_->closed() == 1; }));
  EXPECT_OK(client.Send({.method = "POST", .target = "/"}, Patiently()));
  EXPECT_EQ(client.connections_opened(), 2);
}

TEST_P(Http, TellsAnOrderlyCloseFromOtherLostRepliesAndRepeatsNone) {
  const std::string half = "HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf";
  const std::vector<Reply> replies{{.raw = "", .then = Then::kClose},
                                   {.raw = "", .then = Then::kReset},
                                   {.raw = half, .then = Then::kClose},
                                   {.raw = "HTTP/1.1 2", .then = Then::kClose},
                                   {.raw = "SSH-2.0-OpenSSH\r\n\r\n"}};
  const HttpClient& client =
      Serve([replies](const HttpRequest& request) { return replies.at(request.body.size()); });
  for (size_t i = 0; i < replies.size(); ++i) {
    const auto response = client.Send({"POST", "/", {}, std::string(i, 'x')}, Patiently());
    ASSERT_TRUE(response.Is(ErrorKind::kOutcomeUnknown)) << i << MessageOf(response);
    EXPECT_EQ(ClosedBeforeResponse(response.error()), i == 0) << MessageOf(response);
  }
  EXPECT_EQ(server_->requests().size(), replies.size());
}

TEST_P(Http, SilenceIsAnUnknownOutcomeOnlyOnceTheRequestIsSent) {
  const HttpClient& client = Serve([](const HttpRequest& request) {
    return request.method == "POST" ? Reply{.raw = "", .then = Then::kHang} : Reply{};
  });
  ASSERT_OK(client.Send(kGet, Patiently()));
  const auto stalled = client.Send({.method = "POST", .target = "/", .stall_timeout = 300ms}, Patiently());
  EXPECT_TRUE(stalled.Is(ErrorKind::kOutcomeUnknown)) << MessageOf(stalled);
  EXPECT_TRUE(client.Send(kGet, Context().WithTimeout(0ms)).Is(ErrorKind::kUnavailable));

  const ClosedPort closed;
  const auto refused = HttpClient(closed.where(), std::nullopt).Send(kGet, Patiently());
  ASSERT_TRUE(refused.Is(ErrorKind::kUnavailable));
  EXPECT_FALSE(IsUnreachable(refused.error()));
}

TEST_P(Http, StreamsEachChunkAsItArrivesUntilCancelled) {
  const HttpClient& client = Serve(Always(
      {.raw = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nevent\r\n", .then = Then::kHang}));
  const Context watch = Patiently();
  std::string seen;
  const BodySink sink = [&](std::string_view piece) -> Status {
    seen += piece;
    if (seen == "event") watch.Cancel();
    return {};
  };
  EXPECT_TRUE(client.Stream(kGet, sink, watch).Is(ErrorKind::kCancelled));
  const auto stopped =
      client.Stream(kGet, [](std::string_view) -> Status { return NotFound("enough"); }, Patiently());
  EXPECT_TRUE(stopped.Is(ErrorKind::kNotFound));
  EXPECT_EQ(MessageOf(stopped), "enough");
}

TEST_P(Http, ReadsEveryWayOfEndingABody) {
  const HttpClient& client = Serve([](const HttpRequest& request) -> Reply {
    if (request.method == "HEAD") return {.raw = "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"};
    if (request.target == "/until-close") return {.raw = "HTTP/1.0 200 OK\r\n\r\nall", .then = Then::kClose};
    if (request.target == "/missing") return {.status = 404, .body = "why"};
    return {.raw = "HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n"};
  });
  EXPECT_EQ(Must(client.Send({.method = "HEAD", .target = "/"}, Patiently())).body, "");
  EXPECT_EQ(Must(client.Send(kGet, Patiently())).status, 204);
  const BodySink never = [](std::string_view) -> Status { return Refused("an error's body was streamed"); };
  EXPECT_EQ(Must(client.Stream({.target = "/missing"}, never, Patiently())).body, "why");
  EXPECT_EQ(Must(client.Send({.target = "/until-close"}, Patiently())).body, "all");
  EXPECT_EQ(server_->accepted(), 1);
}

TEST_P(Http, RefusesLineBreaksInARequest) {
  const HttpClient& client = Serve(Always({}));
  for (const HttpRequest& request : {HttpRequest{"GET", "/", {{"Authorization", "secret\r\nX: y"}}},
                                     HttpRequest{"GET", "/", {{"A\nB", "c"}}},
                                     HttpRequest{"GET", "/ HTTP/1.1\r\n"}, HttpRequest{"GET /\n", "/"}}) {
    const auto response = client.Send(request, Patiently());
    EXPECT_TRUE(response.Is(ErrorKind::kRefused));
    EXPECT_THAT(MessageOf(response), ::testing::Not(HasSubstr("secret")));
  }
  EXPECT_EQ(client.connections_opened(), 0);
}

TEST(Tls, TheServerMustProveTheNameByOurCa) {
  const TestCa ca;
  const HttpServer server(Always({}), ca.Server("kubernetes"));
  const auto get = [&](const TlsOptions& options) {
    return HttpClient(server.where(), options).Send(kGet, Patiently());
  };
  EXPECT_OK(get({.ca_pem = TestCa().pem() + ca.pem(), .server_name = "kubernetes"}));
  EXPECT_OK(get({.skip_verification = true}));
  EXPECT_THAT(MessageOf(get({.ca_pem = ca.pem(), .server_name = "server"})), HasSubstr("hostname mismatch"));
  EXPECT_THAT(MessageOf(get({.ca_pem = ca.pem(), .server_name = "127.0.0.2"})),
              HasSubstr("IP address mismatch"));
  EXPECT_TRUE(get({.ca_pem = TestCa().pem()}).Is(ErrorKind::kRefused));
  EXPECT_TRUE(get({}).Is(ErrorKind::kRefused));
  EXPECT_EQ(MessageOf(get({.ca_pem = "junk"})), "cannot use the CA: no certificate found");
  EXPECT_EQ(server.requests().size(), 2);
}

TEST(Tls, ACertificateFromTheFutureIsWorthWaitingFor) {
  const TestCa ca;
  const std::int64_t end = TestCa::Today().not_after;
  const HttpServer server(
      Always({}), ca.Identity({.common_name = "s", .dns_names = {"s"}, .server = true}, {end - 60, end}));
  const auto response =
      HttpClient(server.where(), TlsOptions{.ca_pem = ca.pem(), .server_name = "s"}).Send(kGet, Patiently());
  EXPECT_TRUE(response.Is(ErrorKind::kUnavailable));
  EXPECT_THAT(MessageOf(response), HasSubstr("not yet valid"));
}

TEST(Tls, AServerWithACaAdmitsOnlyItsClientsAndLearnsWhoTheyAre) {
  const TestCa ca;
  TlsOptions server_options = ca.Server();
  server_options.ca_pem = ca.pem();
  const auto greet = [](Stream& stream, const Context& context) {
    std::ignore =
        stream.Write(dynamic_cast<TlsStream&>(stream).PeerCertificate()->spec().common_name, context);
  };
  const HttpServer server(
      Always({.raw = "HTTP/1.0 200 OK\r\n\r\n", .take_over = greet, .then = Then::kClose}), server_options);
  const auto get = [&](TlsOptions options) {
    options.ca_pem = ca.pem();
    return HttpClient(server.where(), options).Send(kGet, Patiently());
  };
  const std::string name = "system:node:" + std::string(63, 'n');
  EXPECT_EQ(Must(get(ca.Identity({.common_name = name, .client = true}))).body, name);
  for (const TlsOptions& stranger : {TlsOptions{}, ca.Server()}) {
    const auto response = get(stranger);
    EXPECT_TRUE(response.Is(ErrorKind::kRefused));
    EXPECT_THAT(MessageOf(response), HasSubstr("did not accept our certificate"));
  }
  EXPECT_FALSE(get(TestCa().Identity({.common_name = name, .client = true})).ok());
  EXPECT_EQ(server.requests().size(), 1);
}

TEST(Url, ParsesAndFollows) {
  const Url url = Must(Url::Parse("HTTPS://me:p%40ss@Mirror.test:8443/a/b c?x=/../1#top"));
  EXPECT_EQ(url.credentials, "me:p@ss");
  EXPECT_EQ(url.target, "/a/b%20c?x=/../1");
  EXPECT_EQ(url.ToString(), "https://mirror.test:8443/a/b%20c");
  EXPECT_EQ(Must(Url::Parse("http://[fd00::1]")).ToString(), "http://[fd00::1]/");
  EXPECT_EQ(Must(url.Follow("../d/./e?u=http://x")).target, "/d/e?u=http://x");
  EXPECT_EQ(Must(url.Follow("?y")).target, "/a/b%20c?y");
  EXPECT_EQ(Must(url.Follow("https://mirror.test:8443/f")).credentials, "me:p@ss");
  EXPECT_EQ(Must(url.Follow("//mirror.test/f")).credentials, "");
  for (const char* bad :
       {"", "ftp://a", "https://", "https://a:0x", "https://a\r\nb/", "https://me:se/cret@a"}) {
    EXPECT_THAT(MessageOf(Url::Parse(bad)), ::testing::StartsWith("the URL")) << bad;
  }
}

TEST(Proxy, NoProxyCoversNamesAddressesAndRanges) {
  const ProxySettings settings{.https_proxy = "proxy.test:3128",
                               .no_proxy = "a.test, .B.test,*.c.test,d.test:8443,10.1.2.3/8,fd00::1,"};
  const auto proxied = [&](const std::string& url) {
    return Must(settings.For(Must(Url::Parse(url)))).has_value();
  };
  for (const char* host :
       {"a.test", "x.a.test", "b.test", "x.c.test", "d.test:8443", "10.9.9.9", "[fd00:0::1]", "localhost"}) {
    EXPECT_FALSE(proxied(std::string("https://") + host)) << host;
  }
  for (const char* host : {"xa.test", "d.test", "11.0.0.1", "a.test.other"}) {
    EXPECT_TRUE(proxied(std::string("https://") + host)) << host;
  }
  EXPECT_FALSE(proxied("http://xa.test"));
  EXPECT_EQ(MessageOf(ProxySettings{.https_proxy = "socks5://p"}.For(Must(Url::Parse("https://a.test")))),
            "HTTPS_PROXY: only http:// proxies are supported");
}

class Downloads : public ::testing::Test {
 protected:
  Result<std::string> Get(const std::string& url) const {
    return DownloadText(url, 100, options_, Patiently());
  }
  static Reply RedirectTo(const std::string& url) {
    return {.status = 302, .body = "moved", .headers = {{"Location", url}}};
  }

  TestCa ca_;
  DownloadOptions options_{.proxy = {}, .ca_pem = ca_.pem(), .retry_delay = 1ms};
};

TEST_F(Downloads, FollowRedirectsWithoutCredentialsAndNeverDownToHttp) {
  const HttpServer secure(Always({.body = "content"}), ca_.Server());
  const HttpServer front(Always(RedirectTo(secure.Url("/file?signature"))));
  EXPECT_EQ(Must(Get("http://me:secret@" + front.where().ToString())), "content");
  EXPECT_EQ(front.requests().at(0).Header("Authorization"), "Basic " + Base64("me:secret"));
  EXPECT_EQ(secure.requests().at(0).Header("Authorization"), "");
  EXPECT_EQ(secure.requests().at(0).target, "/file?signature");

  const HttpServer downgrading(Always(RedirectTo(front.Url())), ca_.Server());
  EXPECT_THAT(MessageOf(Get(downgrading.Url())), HasSubstr("will not follow a redirect from https"));
  EXPECT_EQ(front.accepted(), 1);
  const HttpServer circling(Always(RedirectTo("/again")));
  EXPECT_THAT(MessageOf(Get(circling.Url())), HasSubstr("more than 10 redirects"));
}

TEST_F(Downloads, StartAfreshAfterPassingTrouble) {
  std::atomic<int> calls = 0;
  const HttpServer server([&calls](const HttpRequest&) -> Reply {
    const int call = calls++;
    if (call == 0) return {.raw = "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\ncon", .then = Then::kClose};
    return {.status = call == 1 ? 503 : 200, .body = "content"};
  });
  EXPECT_EQ(Must(Get(server.Url())), "content");
}

TEST_F(Downloads, GiveUpInTheEndOrAtOnce) {
  const HttpServer server([](const HttpRequest& request) -> Reply {
    if (request.target == "/stall") return {.raw = "HTTP/1.1 200 OK\r\n\r\n", .then = Then::kHang};
    return {.status = std::stoi(request.target.substr(1)), .body = std::string(101, 'x')};
  });
  EXPECT_TRUE(Get(server.Url("/404")).Is(ErrorKind::kNotFound));
  EXPECT_TRUE(Get(server.Url("/401")).Is(ErrorKind::kRefused));
  EXPECT_THAT(MessageOf(Get(server.Url("/200"))), HasSubstr("larger than 100 bytes"));
  EXPECT_EQ(server.accepted(), 3);
  EXPECT_TRUE(Get(server.Url("/503")).Is(ErrorKind::kUnavailable));
  EXPECT_EQ(server.accepted(), 3 + options_.attempts);
  options_.stall_timeout = 50ms;
  EXPECT_THAT(MessageOf(Get(server.Url("/stall"))), HasSubstr("timed out"));
}

TEST_F(Downloads, GoThroughTheProxy) {
  // The proxy plays the site too, at the far end of its tunnel.
  const TlsServer site = Must(TlsServer::Create(ca_.Server("site.test")));
  const auto play_site = [&site](Stream& tunnel, const Context& context) {
    const auto secured = Must(site.Handshake(std::move(tunnel.socket()), context));
    std::array<char, 4096> request{};
    EXPECT_OK(secured->Read(request, context));
    EXPECT_THAT(request.data(), ::testing::Not(HasSubstr("Proxy-Authorization")));
    EXPECT_OK(secured->Write("HTTP/1.0 200 OK\r\n\r\ntunnelled", context));
  };
  const HttpServer proxy([&](const HttpRequest& request) -> Reply {
    if (request.Header("Proxy-Authorization") != "Basic " + Base64("me:secret")) return {.status = 407};
    if (request.method != "CONNECT") return {.body = request.target};
    return {
        .raw = "HTTP/1.1 200 Connection established\r\n\r\n", .take_over = play_site, .then = Then::kClose};
  });
  options_.proxy.https_proxy = options_.proxy.http_proxy = "me:secret@" + proxy.where().ToString();
  EXPECT_EQ(Must(Get("https://site.test/file")), "tunnelled");
  EXPECT_EQ(proxy.requests().at(0).target, "site.test:443");
  EXPECT_EQ(Must(Get("http://site.test/file")), "http://site.test/file");
  options_.proxy.https_proxy = proxy.Url();
  EXPECT_THAT(MessageOf(Get("https://site.test/file")), HasSubstr("answered 407"));
}

}  // namespace
}  // namespace slipway::net
