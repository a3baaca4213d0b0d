#include "node/serve.h"

#include <gmock/gmock.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "clients/framed_session.h"
#include "clients/frames.h"
#include "crypto/digest.h"
#include "model/daemon_config.h"
#include "net/balancer.h"
#include "node/commands.h"
#include "support/http_server.h"
#include "support/testing.h"

namespace slipway::node {
namespace {

using ::testing::ElementsAre;
using testing::Eventually;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;
using testing::Patiently;

// Serve on one end of a socket pair.
class ServeTest : public ::testing::Test {
 protected:
  void SetUp() override {
    std::ignore = signal(SIGPIPE, SIG_IGN);
    std::array<int, 2> ends{};
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()), 0);
    near_ = Fd(ends[0]);
    served_ = std::async(std::launch::async, [this, far = Fd(ends[1])]() mutable {
      const Fd socket = std::move(far);
      return Serve(socket.get(), socket.get(),
                   {.handle = std::bind_front(&ServeTest::Handle, this),
                    .disconnect = [this] { disconnected_ = true; }},
                   running_);
    });
    std::string hello(clients::HelloLine().size(), '\0');
    Must(ReadSome(near_.get(), hello, Patiently()));
    ASSERT_EQ(hello, clients::HelloLine());
  }
  void TearDown() override {
    released_ = true;
    running_.Cancel();
  }

  std::unique_ptr<clients::Session> Open() {
    Fd requests(dup(near_.get()));
    return Must(clients::StartFramedSession({.requests = std::move(requests), .replies = std::move(near_)}));
  }
  static std::future<Result<doc::Value>> Begin(clients::Session& session, const char* method,
                                               const Context& context) {
    return std::async(std::launch::async,
                      [&session, method, context] { return session.Call(method, {}, "", context); });
  }

  Result<doc::Value> Handle(std::string_view method, const doc::Value& arguments, std::string_view body,
                            const Context& context) {
    ++begun_;
    if (method == "digest") return doc::Array({arguments, crypto::Sha256(body)});
    if (method == "remaining") return context.Remaining().count();
    if (method == "fail") return Error{ErrorKindNamed(arguments.text()), "as asked"};
    if (method == "stubborn") Eventually([this] { return released_.load(); });
    if (method == "wait") Eventually([&] { return context.Cancelled(); });
    if (context.Cancelled()) ++cancelled_;
    return doc::Value("done");
  }

  Fd near_;
  Context running_;
  std::atomic<int> begun_ = 0, cancelled_ = 0;
  std::atomic<bool> released_ = false, disconnected_ = false;
  std::future<Status> served_;
};

TEST_F(ServeTest, ConcurrentCallsWithLargeBodiesEachGetTheirOwnReply) {
  const auto session = Open();
  ForEachParallel(12, 6, [&](size_t i) {
    const std::string body = crypto::RandomBytes(i % 3 == 0 ? size_t{4} << 20 : i - 1);
    EXPECT_EQ(session->Call("digest", i, body, Patiently()).ValueOr({}),
              doc::Array({i, crypto::Sha256(body)}));
  });
}

TEST_F(ServeTest, ErrorsKeepTheirKinds) {
  const auto session = Open();
  for (const ErrorKind kind :
       {ErrorKind::kRefused, ErrorKind::kNotFound, ErrorKind::kUnavailable, ErrorKind::kOutcomeUnknown}) {
    const auto reply = session->Call("fail", Name(kind), "", Patiently());
    EXPECT_TRUE(reply.Is(kind));
    EXPECT_EQ(MessageOf(reply), "as asked");
  }
}

TEST_F(ServeTest, TheDeadlineTravelsWithTheRequest) {
  const auto session = Open();
  const Duration remaining(Must(session->Call("remaining", {}, "", Context().WithTimeout(1h))).integer());
  EXPECT_GT(remaining, 50min);
  EXPECT_LT(remaining, 1h);
}

TEST_F(ServeTest, ASlowCallHoldsUpNoOtherAndCanBeCancelled) {
  const auto session = Open();
  const Context context = Patiently();
  auto slow = Begin(*session, "wait", context);
  ASSERT_TRUE(Eventually([&] { return begun_ == 1; }));
  EXPECT_OK(session->Call("quick", {}, "", Patiently()));

  context.Cancel();
  EXPECT_TRUE(slow.get().Is(ErrorKind::kCancelled));
  EXPECT_TRUE(Eventually([&] { return cancelled_ == 1; }));
  EXPECT_OK(session->Call("quick", {}, "", Patiently()));
}

TEST_F(ServeTest, TheEndOfInputCancelsDisconnectsAndThenWaits) {
  const std::string request =
      Must(clients::EncodeFrameStart(doc::Object({{"id", 1}, {"method", "stubborn"}}), 0));
  ASSERT_OK(WriteAll(near_.get(), request, Patiently()));
  near_.Close();
  ASSERT_TRUE(Eventually([&] { return disconnected_.load(); }));
  EXPECT_EQ(served_.wait_for(20ms), std::future_status::timeout);

  released_ = true;
  EXPECT_OK(served_.get());
  EXPECT_EQ(cancelled_, 1);
}

TEST_F(ServeTest, AnAgentThatGoesAwayLeavesTheOutcomeUnknown) {
  const auto session = Open();
  auto call = Begin(*session, "wait", Patiently());
  ASSERT_TRUE(Eventually([&] { return begun_ == 1; }));
  running_.Cancel();
  EXPECT_TRUE(call.get().Is(ErrorKind::kOutcomeUnknown));
  EXPECT_TRUE(session->Broken());
}

TEST_F(ServeTest, ABodyPastTheLimitIsRefusedAndTheSessionGoesOn) {
  const auto session = Open();
  EXPECT_TRUE(session->Call("digest", {}, std::string(clients::kMaxFrameBody + 1, 'x'), Patiently())
                  .Is(ErrorKind::kRefused));
  EXPECT_OK(session->Call("quick", {}, "", Patiently()));
}

TEST_F(ServeTest, InputThatIsNoFrameEndsTheSession) {
  ASSERT_OK(WriteAll(near_.get(), "somebody typing\n", Patiently()));
  EXPECT_THAT(MessageOf(served_.get()), HasSubstr("the limit is"));
  EXPECT_TRUE(disconnected_);
}

TEST(FramedSession, ACallThatIsGivenUpHalfSentTearsNoFrame) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()), 0);
  const Fd agent(ends[1]);
  const auto session =
      Must(clients::StartFramedSession({.requests = Fd(dup(ends[0])), .replies = Fd(ends[0])}));
  const size_t size = size_t{4} << 20;
  const Context context = Patiently();
  auto call = std::async(std::launch::async,
                         [&] { return session->Call("put", {}, std::string(size, 'x'), context); });
  ASSERT_OK(WaitFor(agent.get(), POLLIN, Patiently()));
  // This one is stuck behind the first, so it is surely not sent.
  EXPECT_TRUE(session->Call("behind", {}, "", Context().WithTimeout(20ms)).Is(ErrorKind::kUnavailable));
  context.Cancel();
  EXPECT_TRUE(call.get().Is(ErrorKind::kCancelled));

  clients::FrameReader reader;
  std::vector<clients::Frame> frames;
  ASSERT_TRUE(Eventually([&] {
    if (auto frame = Must(reader.ReadFrom(agent.get()))) frames.push_back(std::move(*frame));
    return frames.size() == 2;
  }));
  EXPECT_TRUE(frames[0].body == std::string(size, 'x'));
  EXPECT_EQ(frames[1].header, doc::Object({{"id", frames[0].header["id"]}, {"cancel", true}}));
}

size_t ResidentMebibytes() {
  return ParseInteger(Words(Must(ReadFile("/proc/self/statm"))).at(1)).value() * getpagesize() >> 20;
}

TEST(Frames, TakeNoMemoryForBytesThatHaveNotCome) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()), 0);
  const Fd sender(ends[0]), receiver(ends[1]);
  ASSERT_OK(WriteAll(sender.get(), DecodeHex("10000000010000007b").value(), Patiently()));
  const size_t before = ResidentMebibytes();
  clients::FrameReader reader;
  EXPECT_FALSE(Must(reader.ReadFrom(receiver.get())));
  EXPECT_LT(ResidentMebibytes(), before + 64);
}

TEST(AgentCopy, GoesWithItsFolderAndWithCopiesWhoseOwnersAreDead) {
  const testing::TempDir root;
  const std::string folder = root / "slipway";
  const std::string own = folder + "/.agent-1";
  const std::string live = fmt::format(".agent-{}", getpid());
  for (const std::string& path : {own, folder + "/.agent-99999999", folder + "/" + live}) {
    ASSERT_OK(WriteFileAtomically(path, "", 0700));
  }
  RemoveAgentCopy(own);
  EXPECT_THAT(Must(ListDirectory(folder)), ElementsAre(live));
  RemoveAgentCopy(folder + "/" + live);
  EXPECT_FALSE(std::filesystem::exists(folder));
}

TEST(AgentCopy, AStoredAgentStays) {
  const testing::TempDir root;
  ASSERT_OK(WriteFileAtomically(root / "store/0123", "", 0700));
  RemoveAgentCopy(root / "store/0123");
  EXPECT_TRUE(std::filesystem::exists(root / "store/0123"));
}

TEST(ProxyCommand, FollowsItsFileAndKeepsTheLastGoodList) {
  const testing::TempDir folder;
  const testing::TestCa ca;
  const auto named = [](const char* name) {
    return [name](const net::HttpRequest&) { return testing::Reply{.body = name}; };
  };
  const testing::HttpServer first(named("first"), ca.Server("kubernetes"));
  const testing::HttpServer second(named("second"), ca.Server("kubernetes"));
  const HostPort listen{"127.0.0.1", Must(net::LocalPort(Must(net::Listen({"127.0.0.1", 0})).get()))};
  const std::string file = folder / "proxy.json";
  const auto configure = [&](const testing::HttpServer& server) {
    const model::ProxyConfig config{
        .listen = listen, .servers = {server.where()}, .trust_file = folder / "ca.crt"};
    return WriteFileAtomically(file, doc::ToJson(doc::Encode(config)), 0644);
  };
  const auto reached = [&] {
    const net::HttpClient client(listen, net::TlsOptions{.ca_pem = ca.pem()});
    return client.Send({.target = "/"}, Patiently()).ValueOr({}).body;
  };
  ASSERT_OK(WriteFileAtomically(folder / "ca.crt", ca.pem(), 0644));
  ASSERT_OK(configure(first));
  const Context running = Patiently();
  auto proxy = std::async(std::launch::async, [&] { return RunNodeCommand({"proxy", file}, running); });
  EXPECT_TRUE(Eventually([&] { return reached() == "first"; }));

  EXPECT_OK(configure(second));
  EXPECT_TRUE(Eventually([&] { return reached() == "second"; }));

  EXPECT_OK(WriteFileAtomically(file, "{", 0644));
  EXPECT_OK(running.Sleep(net::BalancerOptions().refresh_interval * 3 / 2));
  EXPECT_TRUE(Eventually([&] { return reached() == "second"; }));
  running.Cancel();
  EXPECT_OK(proxy.get());
}

TEST(NodeCommand, RefusesWhatItDoesNotKnow) {
  const testing::TempDir folder;
  EXPECT_THAT(MessageOf(RunNodeCommand({"proxy"}, Patiently())), HasSubstr("usage"));
  ASSERT_OK(WriteFileAtomically(folder / "config", R"({"format": 2})", 0644));
  EXPECT_THAT(MessageOf(RunNodeCommand({"proxy", folder / "config"}, Patiently())),
              HasSubstr("unknown format 2"));
}

}  // namespace
}  // namespace slipway::node
