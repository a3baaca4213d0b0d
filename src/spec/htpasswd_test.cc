#include "spec/htpasswd.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/files.h"
#include "spec/auth_settings.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::spec {
namespace {

using testing::MessageOf;
using ::testing::StartsWith;

std::string Hash(std::string_view start = "$2y$12$") { return std::string(start) + std::string(53, 'a'); }

// What the cluster file makes of a file with these bytes, or its error.
std::string UsersIn(const std::string& bytes) {
  const testing::TempDir folder;
  EXPECT_OK(WriteFileAtomically(folder / "users", bytes, 0600));
  const LoadResult result = LoadText(R"(apiVersion: slipway/v1
name: test
pools: {all: {roles: [control-plane, etcd], count: 1}}
auth:
  issuer: https://login.example
  ingress: {className: own}
  providers: [{name: a, type: htpasswd, users: {file: users}}]
)",
                                     folder / "f");
  if (!result.spec) return result.diagnostics.Sorted().at(0).message;
  return result.spec->Read(kProviderUsers, {.file = "users"}).value();
}

TEST(Htpasswd, ReadsTheSameHoweverItWasSaved) {
  const std::string clean = fmt::format("ann:{0}\nzoë:{0}\n", Hash());
  EXPECT_EQ(UsersIn(clean), clean);
  EXPECT_EQ(UsersIn(fmt::format("ann:{0}\rzoë:{0}\r", Hash())), clean);
  EXPECT_EQ(UsersIn(fmt::format("\xef\xbb\xbfzoë:{0} \r\n\r\n# staff\r\nann:{0}:Ann A", Hash())), clean);
}

TEST(Htpasswd, WhatDexCouldNotCheckIsRefusedByItsLine) {
  EXPECT_EQ(UsersIn("\nann:" + Hash("$2y$05$")),
            "auth.providers[0].users: cannot use the file users: line 2: its hash has a cost of 5, and Dex "
            "takes 10 to 16; set the password again with `htpasswd -B -C 12`");
  for (const std::string& hash :
       {Hash("$2y$17$"), Hash("$2x$12$"), Hash() + "a", std::string("$apr1$a$b"), std::string()})
    EXPECT_THAT(MessageOf(ReadHtpasswd("ann:" + hash)), StartsWith("line 1: it"));
  EXPECT_EQ(MessageOf(ReadHtpasswd("hunter2")), "line 1: it is not NAME:HASH");
  EXPECT_THAT(MessageOf(ReadHtpasswd(fmt::format("ann:{0}\nAnn:{0}", Hash()))),
              StartsWith("line 2: its user is also on line 1"));
  EXPECT_EQ(MessageOf(ReadHtpasswd("# nobody\n")), "it has no users");
}

RC_GTEST_PROP(Htpasswd, WhatItTakesItReadsBackOnceCleaned, (const std::string& noise, size_t at)) {
  std::string text = fmt::format("ann:{0}\nbob:{0}\n", Hash());
  text.insert(at % text.size(), noise.substr(0, 3));
  const auto users = ReadHtpasswd(text);
  if (users.ok()) RC_ASSERT(*ReadHtpasswd(*CleanHtpasswd(text)) == *users);
  RC_ASSERT(MessageOf(users).find("aaaa") == std::string::npos);
}

}  // namespace
}  // namespace slipway::spec
