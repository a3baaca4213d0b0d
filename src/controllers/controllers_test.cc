// The leader's work when writes are lost or two lead at once, against a store with the API's
// compare-and-swap.
#include "controllers/controllers.h"

#include <gmock/gmock.h>

#include <deque>
#include <set>

#include "controllers/lease.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "support/http_server.h"

namespace slipway::controllers {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::Must;
using testing::Reply;

class Store {
 public:
  // Gives a reply in place of the real one, after the write has been made.
  std::function<std::optional<Reply>(const net::HttpRequest&)> spoil = [](const auto&) {
    return std::nullopt;
  };
  // Runs once, just before the next PUT.
  std::function<void()> before_put;

  void Put(const std::string& path, doc::Value object) {
    const std::scoped_lock held(mutex_);
    doc::Value& metadata = object.Member("metadata");
    metadata.Set("resourceVersion", std::to_string(++version_));
    metadata.Set("name", path.substr(path.rfind('/') + 1));
    if (const auto parts = Split(path, '/'); parts.size() > 5)
      metadata.Set("namespace", parts[parts.size() - 3]);
    if (metadata["uid"].is_null()) metadata.Set("uid", fmt::format("uid-{}", version_));
    objects_[path] = std::move(object);
  }
  doc::Value At(const std::string& path) {
    const std::scoped_lock held(mutex_);
    return objects_.contains(path) ? objects_.at(path) : doc::Value();
  }
  void Erase(const std::string& path) {
    const std::scoped_lock held(mutex_);
    objects_.erase(path);
  }

  Reply Handle(const net::HttpRequest& request) {
    if (request.method == "PUT" && before_put) std::exchange(before_put, nullptr)();
    const std::scoped_lock held(mutex_);
    const Reply reply = Answer(request);
    return spoil(request).value_or(reply);
  }

 private:
  Reply List(const std::string& resource) {
    doc::Value list =
        doc::Object({{"metadata", doc::Object({{"resourceVersion", std::to_string(version_)}})}});
    for (const auto& [path, object] : objects_) {
      if (path.substr(0, path.rfind('/')).ends_with(resource)) list.Member("items").Append(object);
    }
    return {.body = doc::ToJson(list)};
  }

  Reply Answer(const net::HttpRequest& request) {
    std::string path = Split(request.target, '?')[0];
    if (request.target.find("limit=") != std::string::npos) return List(path.substr(path.rfind('/')));
    doc::Value body = doc::ParseJson(request.body).ValueOr({});
    if (request.method == "POST") path += "/" + (NameOf(body).empty() ? "generated" : NameOf(body));
    doc::Value stored = At(path);
    if (request.method != "POST" && stored.is_null()) return {.status = 404};
    if (request.method == "DELETE") Erase(path);
    if (request.method == "GET" || request.method == "DELETE") return {.body = doc::ToJson(stored)};
    if (VersionOf(body) != VersionOf(stored)) return {.status = 409};
    if (request.method == "PATCH") doc::Merge(stored, body);
    Put(path, request.method == "PATCH" ? stored : body);
    return {.body = doc::ToJson(At(path))};
  }

  std::recursive_mutex mutex_;
  std::map<std::string, doc::Value> objects_;
  int version_ = 0;
};

class Leading : public ::testing::Test, Clock {
 protected:
  static constexpr const char* kLedger = "/api/v1/namespaces/kube-system/configmaps/slipway-projects";
  static constexpr const char* kSecret = "/api/v1/namespaces/shop/secrets/web-tls";

  Leading() {
    inputs.config = {.system_namespaces = {"kube-system"},
                     .uids = {100000, 199999, 100},
                     .levels = {0, 2, 1024},
                     .levels_per_project = 5,
                     .dns_domain = "cluster.local",
                     .certificate_seconds = 3000};
  }

  Duration Monotonic() const override { return now; }
  Duration Wall() const override { return now; }
  void Sleep(Duration duration) override { now += duration; }

  Mirror& Listed(const std::string& resource) {
    Mirror& mirror = mirrors.emplace_back(api, Collection{.path = "/api/v1/" + resource});
    EXPECT_OK(mirror.Follow(1s, context));
    return mirror;
  }
  void RunOnce(const Controller& controller) {
    Tasks tasks(api, [this](std::string_view line) { logged.emplace_back(line); });
    controller({api, inputs, tasks, context});
  }

  void AddNamespaces(const std::string& prefix, int count) {
    for (int i = 0; i < count; ++i) store.Put(NamespacePath(prefix + std::to_string(i)), {});
  }
  size_t Distinct(std::string_view annotation) {
    std::set<std::string> values;
    for (const auto& entry : Listed("namespaces").Snapshot())
      values.insert(AnnotationOf(*entry.second, annotation).text());
    values.erase("");
    return values.size();
  }
  std::string BlockOf(const std::string& name) {
    return AnnotationOf(store.At(NamespacePath(name)), model::kUidsAnnotation).text();
  }

  void NewServiceCa() {
    inputs.service_ca = {.authority = Must(crypto::MakeAuthority("services", {0, now / 1s + 100000}))};
  }
  void AddService(std::string_view annotations) {
    doc::Value service = store.At(CorePath("shop", "services", "web"));
    service.Member("metadata").Set("annotations", Must(doc::ParseYaml(annotations)));
    store.Put(CorePath("shop", "services", "web"), service);
  }
  std::string IssuedPem() {
    RunOnce(CertificateIssuer(Listed("services"), Listed("secrets")));
    return DecodeBase64(store.At(kSecret)["data"]["tls.crt"].text()).value_or("");
  }

  Duration now = 1000000s;
  const Context context{*this};
  Store store;
  testing::HttpServer server{[this](const net::HttpRequest& request) { return store.Handle(request); }};
  Api api{server.where(), [] { return std::nullopt; }};
  Inputs inputs;
  std::deque<Mirror> mirrors;
  std::vector<std::string> logged;
};

TEST_F(Leading, SystemNamespacesGetNoBlock) {
  store.Put(NamespacePath("kube-system"), {});
  store.Put(NamespacePath("marked"),
            Must(doc::ParseYaml("metadata: {labels: {slipway.dev/system: 'true'}}")));
  AddNamespaces("team", 1);
  RunOnce(Allocator(Listed("namespaces")));
  EXPECT_EQ(BlockOf("kube-system") + BlockOf("marked") + BlockOf("team0"), "100000/100");
}

TEST_F(Leading, ALeaderThatWasReplacedInMidWriteGivesOutNothingTwice) {
  AddNamespaces("first", 1);
  RunOnce(Allocator(Listed("namespaces")));
  AddNamespaces("old", 5);
  const Controller replaced = Allocator(Listed("namespaces"));
  // Each knows of five that the other does not, and both would give them the same blocks.
  AddNamespaces("new", 5);
  Mirror& newer = mirrors.emplace_back(
      api, Collection{.path = "/api/v1/namespaces",
                      .matters = [](const doc::Value& space) { return !NameOf(space).starts_with("old"); }});
  ASSERT_OK(newer.Follow(1s, context));
  const Controller successor = Allocator(newer);
  store.before_put = [&] { RunOnce(successor); };
  RunOnce(replaced);
  EXPECT_EQ(BlockOf("old0"), "");
  RunOnce(replaced);
  EXPECT_EQ(Distinct(model::kUidsAnnotation), 11);
  EXPECT_EQ(Distinct(model::kLevelAnnotation), 11);
}

TEST_F(Leading, BlocksStayDistinctWhicheverReplyIsLost) {
  int made = 0;
  for (int lost = 1; lost <= 5; ++lost) {
    AddNamespaces(fmt::format("round{}-", lost), 3);
    made += 3;
    store.spoil = [seen = 0, lost](const net::HttpRequest& request) mutable {
      const bool counts = request.target.find("limit=") == std::string::npos;
      return counts && ++seen == lost ? std::optional(Reply{.raw = "", .then = Reply::Then::kClose})
                                      : std::nullopt;
    };
    const Controller allocator = Allocator(Listed("namespaces"));
    RunOnce(allocator);
    RunOnce(allocator);
    EXPECT_EQ(Distinct(model::kUidsAnnotation), made) << lost;
  }
}

TEST_F(Leading, TheBlockOfADeletedNamespaceIsNotGivenAgain) {
  AddNamespaces("team", 1);
  RunOnce(Allocator(Listed("namespaces")));
  store.Erase(NamespacePath("team0"));
  AddNamespaces("team", 1);
  RunOnce(Allocator(Listed("namespaces")));
  EXPECT_EQ(BlockOf("team0"), "100100/100");
}

TEST_F(Leading, ALostLedgerIsMadeAgainFromTheNamespacesAndANewerOneIsLeftAlone) {
  AddNamespaces("old", 3);
  RunOnce(Allocator(Listed("namespaces")));
  store.Erase(kLedger);
  AddNamespaces("new", 3);
  RunOnce(Allocator(Listed("namespaces")));
  EXPECT_EQ(Distinct(model::kUidsAnnotation), 6);
  EXPECT_EQ(Distinct(model::kLevelAnnotation), 6);

  store.Put(kLedger, Must(doc::ParseYaml(R"(data: {ledger.json: '{"format": 2}'})")));
  AddNamespaces("late", 1);
  RunOnce(Allocator(Listed("namespaces")));
  EXPECT_EQ(BlockOf("late0"), "");
  EXPECT_THAT(logged, ElementsAre(HasSubstr("kube-system/slipway-projects: it has the unknown format 2")));
}

TEST_F(Leading, ARangeThatIsUsedUpIsReported) {
  inputs.config.uids.last = 100199;
  AddNamespaces("team", 3);
  RunOnce(Allocator(Listed("namespaces")));
  EXPECT_EQ(Distinct(model::kUidsAnnotation), 2);
  EXPECT_EQ(store.At(CorePath("default", "events", "generated"))["message"].text(),
            "cannot give it user IDs: projects.uidRange, 100000-100199/100, is used up");
}

TEST_F(Leading, ALeasePassesOnlyOnceItHasStoodStillOrWasReleased) {
  Lease first(api, "first");
  Lease second(api, "second");
  EXPECT_TRUE(Must(first.Claim(context)));
  for (int i = 0; i < 3; ++i) {
    EXPECT_FALSE(Must(second.Claim(context)));
    now += kLeaseDuration;
    EXPECT_TRUE(Must(first.Claim(context)));
  }
  EXPECT_FALSE(Must(second.Claim(context)));
  now += kLeaseDuration - 1ms;
  EXPECT_FALSE(Must(second.Claim(context)));
  now += 1ms;
  EXPECT_TRUE(Must(second.Claim(context)));
  EXPECT_FALSE(Must(first.Claim(context)));
  ASSERT_OK(first.Release(context));
  EXPECT_FALSE(Must(first.Claim(context)));
  ASSERT_OK(second.Release(context));
  store.before_put = [&] { EXPECT_TRUE(Must(Lease(api, "third").Claim(context))); };
  EXPECT_TRUE(first.Claim(context).Is(ErrorKind::kUnavailable));
}

TEST_F(Leading, ACertificateIsRenewedAfterTwoThirdsAndForANewCa) {
  NewServiceCa();
  AddService("service.beta.openshift.io/serving-cert-secret-name: web-tls");
  const std::string first = IssuedPem();
  EXPECT_THAT(Must(crypto::Certificate::FromPem(first)).spec().dns_names,
              ElementsAre("web.shop.svc", "web.shop.svc.cluster.local"));
  now += 1999s;
  EXPECT_EQ(IssuedPem(), first);
  now += 1s;
  EXPECT_NE(IssuedPem(), first);
  NewServiceCa();
  EXPECT_TRUE(
      Must(crypto::Certificate::FromPem(IssuedPem())).IsSignedBy(inputs.service_ca->authority.certificate));
  AddService("{}");
  EXPECT_EQ(IssuedPem(), "");
  EXPECT_THAT(logged, IsEmpty());
}

TEST_F(Leading, SomeoneElsesSecretIsNeverOverwritten) {
  NewServiceCa();
  store.Put(kSecret, Must(doc::ParseYaml("data: {tls.crt: bWluZQ==}")));
  AddService("slipway.dev/serving-cert-secret-name: web-tls");
  EXPECT_EQ(IssuedPem(), "mine");
  EXPECT_THAT(
      logged,
      ElementsAre("Service shop/web: cannot issue its certificate: the Secret web-tls exists, and was "
                  "not made for this Service"));
}

TEST_F(Leading, AFailingTaskBacksOffUntilItsStateChanges) {
  Tasks tasks(api, [this](std::string_view line) { logged.emplace_back(line); });
  int tries = 0;
  const auto run = [&](const std::string& state) {
    tasks.Run(
        "task", state,
        [&] {
          ++tries;
          return Refused("no");
        },
        context);
    tasks.EndPass();
  };
  for (int second = 0; second < 120; ++second, now += 1s) run("same");
  EXPECT_THAT(tries, ::testing::AllOf(::testing::Ge(8), ::testing::Le(16)));
  const int before = tries;
  run("other");
  EXPECT_EQ(tries, before + 1);
  EXPECT_EQ(logged.size(), 1);
}

}  // namespace
}  // namespace slipway::controllers
