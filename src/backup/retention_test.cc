// Each test runs on a folder and, where the scenario `s3-store` has started one, on a real S3 server.
#include "backup/retention.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "support/testing.h"

namespace slipway::backup {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::MessageOf;
using testing::Must;

constexpr std::int64_t kDay = 86400;

std::optional<clients::S3Options> RealServer() {
  const std::optional<std::string> endpoint = EnvironmentVariable("SLIPWAY_TEST_S3");
  if (!endpoint) return std::nullopt;
  return clients::S3Options{.endpoint = *endpoint,
                            .bucket = "backups",
                            .login = {.access_key = "tester",
                                      .secret_key = EnvironmentVariable("SLIPWAY_TEST_S3_KEY").value_or("")},
                            .page_size = 2};
}

Manifest OfDay(int day, const std::string& name = "prod", const std::string& id = "k3v9") {
  return {.cluster_name = name, .cluster_id = id, .made_at = day * kDay};
}

class Stores : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "s3" && !RealServer()) GTEST_SKIP() << "`./dev test s3-store` runs this";
    store = GetParam() == "s3"
                ? Must(BucketStore(*RealServer(), "/é a+b&c=d%/" + Hex(crypto::RandomBytes(4))))
                : FolderStore(folder / "new/store");
    ASSERT_OK(WriteFileAtomically(path, "content", 0600));
  }

  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const auto& entry : Must(store->List(context))) names.push_back(entry.first);
    return names;
  }

  const Context context = Context().WithTimeout(300s);
  const testing::TempDir folder;
  const std::string path = folder / "backup";
  std::unique_ptr<Store> store;
};

INSTANTIATE_TEST_SUITE_P(Backup, Stores, ::testing::Values("folder", "s3"),
                         [](const auto& test) { return test.param; });

TEST_P(Stores, GiveBackWhatWasPutIn) {
  EXPECT_THAT(Names(), IsEmpty());
  // One request, two whole parts, and a short third.
  for (const size_t size : {size_t{100}, size_t{16} << 20, (size_t{16} << 20) + 1}) {
    const std::string content = crypto::RandomBytes(size);
    ASSERT_OK(WriteFileAtomically(path, content, 0600));
    ASSERT_OK(store->Put("one", path, context));
    EXPECT_EQ(Must(store->List(context)).at("one"), size);
    ASSERT_OK(store->Get("one", folder / "copy", context));
    EXPECT_TRUE(Must(ReadFile(folder / "copy")) == content) << size;
  }
  EXPECT_OK(store->Remove("one", context));
  EXPECT_OK(store->Remove("one", context));
  EXPECT_TRUE(store->Get("one", folder / "absent", context).Is(ErrorKind::kNotFound));
  EXPECT_FALSE(std::filesystem::exists(folder / "absent"));
}

TEST_P(Stores, LetOnlyThisClustersOldBackupsGo) {
  const std::vector<std::string> others{NameFor(OfDay(1, "prod-2")), NameFor(OfDay(1, "prod", "older")),
                                        NameFor(OfDay(1)) + ".keep", "prod_k3v9_19700230T000000Z.tar.age",
                                        "notes.txt"};
  for (const std::string& name : others) ASSERT_OK(store->Put(name, path, context));
  for (const int day : {1, 2, 3}) EXPECT_THAT(Must(Deposit(*store, path, OfDay(day), 3, context)), IsEmpty());
  EXPECT_THAT(Must(Deposit(*store, path, OfDay(4), 2, context)),
              ElementsAre("prod_k3v9_19700103T000000Z.tar.age", "prod_k3v9_19700102T000000Z.tar.age"));
  EXPECT_THAT(Names(), ::testing::IsSupersetOf(others));
  std::vector<std::string> listed;
  for (const Stored& backup : Must(ListBackups(*store, "prod", context)))
    listed.push_back(fmt::format("{} {} {}", backup.cluster_id, backup.made_at / kDay, backup.size));
  EXPECT_THAT(listed, ElementsAre("k3v9 4 7", "k3v9 3 7", "older 1 7"));
}

TEST_P(Stores, KeepTheTrueBackupsAfterAClockWasAhead) {
  for (const int day : {900, 901, 1, 2})
    EXPECT_THAT(Must(Deposit(*store, path, OfDay(day), 2, context)), IsEmpty());
  EXPECT_THAT(Must(Deposit(*store, path, OfDay(3), 2, context)), ElementsAre(NameFor(OfDay(1))));
}

TEST_P(Stores, KeepTheBackupsOfARestoredClusterFromHostsThatMissedTheRestore) {
  const auto deposit = [&](int day, std::int64_t epoch) {
    Manifest manifest = OfDay(day);
    manifest.epoch = epoch;
    return Must(Deposit(*store, path, manifest, 2, context));
  };
  EXPECT_THAT(deposit(1, 2), IsEmpty());
  for (const int day : {2, 3}) EXPECT_THAT(deposit(day, 1), IsEmpty());
  EXPECT_THAT(deposit(4, 2), ElementsAre(NameFor(OfDay(3)), NameFor(OfDay(2))));
  EXPECT_THAT(deposit(5, 2), ElementsAre("prod_k3v9_19700102T000000Z_e2.tar.age"));
}

// Passes all on to a folder, but for what a test has it do in place of Put.
class FaultyStore : public Store {
 public:
  explicit FaultyStore(const std::string& folder) : real(FolderStore(folder)) {}
  Status Put(const std::string& name, const std::string& /*path*/, const Context& /*context*/) override {
    return put(name);
  }
  Status Get(const std::string& name, const std::string& path, const Context& context) override {
    return real->Get(name, path, context);
  }
  Result<std::map<std::string, std::int64_t>> List(const Context& context) override {
    return real->List(context);
  }
  Status Remove(const std::string& name, const Context& context) override {
    return real->Remove(name, context);
  }

  std::unique_ptr<Store> real;
  std::function<Status(const std::string&)> put;
};

TEST(Retention, AFailingStoreCostsNoOlderBackup) {
  const testing::TempDir folder;
  const std::string path = folder / "backup";
  ASSERT_OK(WriteFileAtomically(path, "content", 0600));
  FaultyStore store(folder / "store");
  ASSERT_OK(Deposit(*store.real, path, OfDay(1), 1, Context()));
  const auto deposit = [&](std::function<Status(const std::string&)> put) {
    store.put = std::move(put);
    return MessageOf(Deposit(store, path, OfDay(2), 1, Context()));
  };
  EXPECT_EQ(deposit([](const std::string&) { return Refused("the disk is full"); }), "the disk is full");
  EXPECT_THAT(deposit([](const std::string&) { return Status(); }), HasSubstr("does not list it"));
  EXPECT_THAT(deposit([&](const std::string& name) {
                return WriteFileAtomically(folder / "store" / name, "con", 0600);
              }),
              HasSubstr("does not list it with its 7 bytes"));
  EXPECT_EQ(Must(ReadFile(folder / "store" / NameFor(OfDay(1)))), "content");
}

TEST(RealS3, ChecksTheSignatureAndKnowsItsBuckets) {
  if (!RealServer()) GTEST_SKIP() << "`./dev test s3-store` runs this";
  const Context context = Context().WithTimeout(120s);
  clients::S3Options options = *RealServer();
  options.login.secret_key += "x";
  EXPECT_THAT(MessageOf(Must(BucketStore(options, ""))->List(context)),
              HasSubstr("403, SignatureDoesNotMatch"));
  options = *RealServer();
  options.bucket = "misspelt";
  const auto listed = Must(BucketStore(options, ""))->List(context);
  EXPECT_TRUE(listed.Is(ErrorKind::kRefused)) << MessageOf(listed);
}

}  // namespace
}  // namespace slipway::backup
