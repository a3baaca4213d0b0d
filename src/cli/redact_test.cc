#include "cli/redact.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace slipway::cli {
namespace {

TEST(Redactor, HidesAKnownSecretAsItIsAndAtEveryOffsetOfBase64) {
  Redactor redactor;
  redactor.Know("correct horse battery\n");
  EXPECT_EQ(redactor.Clean("a correct horse battery b"), "a (hidden) b");
  for (const std::string before : {"", "u", "u:"}) {
    std::string cleaned = redactor.Clean(Base64(before + "correct horse battery"));
    ASSERT_THAT(cleaned, ::testing::HasSubstr("(hidden)"));
    EXPECT_LE(cleaned.size(), std::string("(hidden)").size() + 6) << cleaned;
  }
}

TEST(Redactor, HidesWhatLooksLikeOne) {
  const auto clean = [](const char* text) { return Redactor().Clean(text); };
  EXPECT_EQ(clean("via http://user:p@ss@proxy:3128/ to https://a/b@c"),
            "via http://(hidden)@proxy:3128/ to https://a/b@c");
  EXPECT_EQ(clean(R"({"Password": "abc", "x": 1} TOKEN=def&y)"),
            R"text({"Password": "(hidden)", "x": 1} TOKEN=(hidden)&y)text");
  EXPECT_EQ(clean("Authorization: Bearer abc\nnext"), "Authorization: Bearer (hidden)\nnext");
  EXPECT_EQ(clean("got eyJhbGci.eyJzdWIi.c2ln for it"), "got eyJ(hidden) for it");
  EXPECT_EQ(clean("-----BEGIN EC PRIVATE KEY-----\nAAAA\nBBBB\n-----END EC PRIVATE KEY-----\nafter"),
            "-----BEGIN EC PRIVATE KEY-----(hidden)-----END EC PRIVATE KEY-----\nafter");
  EXPECT_EQ(clean("-----BEGIN PRIVATE KEY-----\nAAAA"), "-----BEGIN PRIVATE KEY-----(hidden)");
}

TEST(Redactor, LeavesTheRest) {
  const std::string text = "password: {env: PASSWORD}\nthe token has expired; 3 secrets are synced";
  EXPECT_EQ(Redactor().Clean(text), text);
}

}  // namespace
}  // namespace slipway::cli
