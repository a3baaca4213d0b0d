// The tree, its JSON form, and structs to and from it.
#include "doc/value.h"

#include <array>
#include <nlohmann/json.hpp>

#include "base/address.h"
#include "doc/codec.h"
#include "doc/json.h"
#include "support/testing.h"

namespace slipway::doc {
namespace {

using testing::MessageOf;
using testing::Must;

Value Json(std::string_view text) { return Must(ParseJson(text)); }

TEST(Value, ReadingWhatIsAbsentGivesNothing) {
  const Value value = Json(R"({"a": "text", "n": 2})");
  EXPECT_TRUE(value["b"]["c"].is_null());
  EXPECT_EQ(value["a"].integer(), 0);
  EXPECT_EQ(value["n"].text(), "");
  EXPECT_EQ(value["n"].real(), 2.0);
  EXPECT_TRUE(value["a"].list().empty());
}

TEST(Value, CanBeAssignedAPartOfItself) {
  Value value = Json(R"({"a": {"b": {"c": ["long enough to be on the heap"]}, "z": 1}, "y": 2})");
  value = value["a"];
  value = std::move(value.Member("b"));
  value = value["c"];
  EXPECT_EQ(ToJson(value), R"(["long enough to be on the heap"])");
}

TEST(Value, MergeJoinsMapsReplacesTheRestAndRemovesNulls) {
  Value base = Json(R"({"map": {"a": 1, "b": 2}, "list": [1, 2], "gone": 1, "text": "x"})");
  Merge(base, Json(R"({"map": {"b": 3}, "list": [3], "gone": null, "text": {"k": 1, "n": null}})"));
  EXPECT_EQ(ToJson(base), R"({"list":[3],"map":{"a":1,"b":3},"text":{"k":1}})");
}

TEST(Value, IncludesPassesOverExtraKeysButNotExtraItems) {
  const Value whole = Json(R"({"a": [{"x": 1, "y": 2}], "b": 1})");
  EXPECT_TRUE(Includes(whole, Json(R"({"a": [{"x": 1}]})")));
  EXPECT_FALSE(Includes(whole, Json(R"({"a": [{"x": 2}]})")));
  EXPECT_FALSE(Includes(whole, Json(R"({"a": []})")));
  EXPECT_FALSE(Includes(whole, Json(R"({"c": 1})")));
}

TEST(Json, EqualValuesAreEqualBytes) {
  EXPECT_EQ(ToJson(Json(R"({"b": 1.5, "a": [true, null, "\u00e9\n"]})")),
            R"({"a":[true,null,"é\n"],"b":1.5})");
  EXPECT_EQ(ToPrettyJson(Json(R"({"a":[]})")), "{\n  \"a\": []\n}\n");
  EXPECT_EQ(ToJson("\xff"), "\"\xef\xbf\xbd\"");
}

// Digests on hosts were made from the library's bytes.
TEST(Json, WritesWhatTheLibraryWrites) {
  const std::string text =
      R"({"": [], "a\"\u00e9": {}, "list": [[], [{}, [1]], {"k": {"l": null}}, true, false],
      "numbers": [0, -9223372036854775808, 1.0, -0.0, 1e100, 0.1]})";
  Value ours = Json(text);
  nlohmann::json theirs = nlohmann::json::parse(text);
  for (int byte = 0; byte < 256; ++byte) {
    const std::string item{'a', static_cast<char>(byte)};
    ours.Member("bytes").Append(item);
    theirs["bytes"].push_back(item);
  }
  constexpr auto kReplace = nlohmann::json::error_handler_t::replace;
  EXPECT_EQ(ToJson(ours), theirs.dump(-1, ' ', false, kReplace));
  EXPECT_EQ(ToPrettyJson(ours), theirs.dump(2, ' ', false, kReplace) + "\n");
}

TEST(Json, KeepsSixtyFourBitIntegersExact) {
  EXPECT_EQ(Json("9223372036854775807").integer(), 9223372036854775807);
  EXPECT_TRUE(Json("9223372036854775808").is_real());
}

TEST(Json, ErrorsDoNotQuoteTheInput) {
  EXPECT_EQ(MessageOf(ParseJson(R"({"token": secret})")), "invalid JSON at byte 11");
  EXPECT_FALSE(ParseJson("").ok());
  EXPECT_FALSE(ParseJson("{} {}").ok());
  EXPECT_EQ(MessageOf(ParseJson(std::string(100000, '['))), "JSON nested more than 128 deep");
}

enum class Colour { kRed, kBlue };
constexpr std::array<std::string_view, 2> EnumNames(Colour /*tag*/) { return {"red", "blue"}; }

struct Inner {
  int port = 80;
  std::optional<IpAddress> address;
  static void Fields(auto& self, auto&& field) { field("port", self.port), field("address", self.address); }
};

struct Outer {
  Colour colour = Colour::kRed;
  std::vector<Inner> list;
  std::map<std::string, bool> flags;
  static void Fields(auto& self, auto&& field) {
    field("colour", self.colour), field("list", self.list), field("flags", self.flags);
  }
};

TEST(Codec, RoundTrips) {
  const std::string text =
      R"({"colour":"blue","flags":{"a":true},"list":[{"address":"::1","port":1},{"port":2}]})";
  EXPECT_EQ(ToJson(Encode(Must(DecodeJson<Outer>(text)))), text);
}

TEST(Codec, MembersCanComeAndGo) {
  EXPECT_EQ(Must(DecodeJson<Outer>(R"({"list": [{"newer": 1}]})")).list.at(0).port, 80);
}

TEST(Codec, NamesTheMemberAtFault) {
  EXPECT_EQ(MessageOf(DecodeJson<Outer>(R"({"list": [{"port": 4294967296}]})")),
            "unexpected value at '.list.port'");
  EXPECT_EQ(MessageOf(DecodeJson<Outer>(R"({"list": [{"address": "x"}]})")),
            "unexpected value at '.list.address'");
  EXPECT_EQ(MessageOf(DecodeJson<Outer>(R"({"colour": "green"})")), "unexpected value at '.colour'");
  EXPECT_EQ(MessageOf(DecodeJson<Outer>("[]")), "unexpected value at '.'");
}

}  // namespace
}  // namespace slipway::doc
