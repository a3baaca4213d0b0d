#include "doc/yaml.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml_tree.h"
#include "support/testing.h"

namespace slipway::doc {
namespace {

using testing::MessageOf;
using testing::Must;

std::string AsJson(std::string_view yaml) { return ToJson(Must(ParseYaml(yaml))); }
std::string ErrorOf(std::string_view yaml) { return MessageOf(ParseYaml(yaml)); }

std::string Repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string Utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 255);
    bytes += static_cast<char>(big_endian ? unit & 255 : unit >> 8);
  }
  return bytes;
}

// Made of the pieces that YAML gives a meaning.
std::string AwkwardText() {
  static const std::vector<std::string> pieces = Split(
      std::string(
          "a|no|null|~|1|0|.|e|x|-|+|_| |  |\n|\n|\t|\r|:|#|'|\"|\\|[|}|,|&|*|!|>|%|@|`|?|<<|=|/|---|é|😀|"
          "\xc2\x85|\xc2\xa0|\xe2\x80\xa8|\xef\xbb\xbf|\x1b|\x7f|") +
          '\0',
      '|');
  return Join(*rc::gen::container<std::vector<std::string>>(*rc::gen::inRange<size_t>(0, 6),
                                                            rc::gen::elementOf(pieces)),
              "");
}

Value AnyValue(int depth) {
  const int kind = *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, depth > 0 ? 10 : 6));
  if (kind == 0) return *rc::gen::element(Value(), Value(true), Value(false));
  if (kind == 1) return *rc::gen::arbitrary<std::int64_t>();
  if (kind == 2) return std::ldexp(*rc::gen::arbitrary<int>(), *rc::gen::inRange(-200, 200));
  if (kind < 6) return AwkwardText();
  Value container = kind < 8 ? Array() : Object();
  for (int count = *rc::gen::inRange(0, 5); count > 0; --count) {
    if (container.is_list()) {
      container.Append(AnyValue(depth - 1));
    } else {
      const std::string key = AwkwardText();
      container.Set(key, AnyValue(depth - 1));
    }
  }
  return container;
}

TEST(ReadYaml, KeepsScalarsAsWrittenWithTheirPlace) {
  const YamlFile file = ReadYaml("\xef\xbb\xbfé: 1.30\r\nb: 'no'\r\n", "f");
  ASSERT_NE(file.root, nullptr);
  const auto source = [&](const YamlNode* node) {
    return file.diagnostics.text().substr(node->where.begin, node->where.end - node->where.begin);
  };
  EXPECT_EQ(file.root->entries.at(0).value->text, "1.30");
  EXPECT_TRUE(file.root->entries.at(0).value->plain);
  EXPECT_EQ(source(file.root->entries.at(0).key), "é");
  EXPECT_EQ(source(file.root->entries.at(1).value), "'no'");
  EXPECT_FALSE(file.root->entries.at(1).value->plain);
}

TEST(ParseYaml, TypesByTheCoreSchema) {
  EXPECT_EQ(
      AsJson("[~, Null, TRUE, no, 007, +1, 0x1f, 0o17, 1.30, 1e3, .5, 1.2.3, 1_0, e3, '1', !!str 2, ! 3, -]"),
      R"([null,null,true,"no",7,1,31,15,1.3,1000.0,0.5,"1.2.3","1_0","e3","1","2","3","-"])");
  EXPECT_TRUE(Must(ParseYaml("99999999999999999999")).is_real());
  EXPECT_TRUE(std::isinf(Must(ParseYaml("-.inf")).real()));
  EXPECT_EQ(AsJson("# only a comment\n"), "null");
}

TEST(ParseYaml, EveryWayOfSavingAFileReadsAlike) {
  const std::u16string wide = u"\ufeffa: |\r\n  é😀\r\n";
  for (const std::string& text : std::vector<std::string>{
           "\ufeffa: |\r\n  é😀\r\n", "a: |\r  é😀\r", "%YAML 1.2\n---\na: |\n  é😀\n...\n",
           "---\n---\na: |\n  é😀\n---\n# nothing\n", Utf16(wide, true), Utf16(wide, false)}) {
    EXPECT_EQ(AsJson(text), R"({"a":"é😀\n"})");
  }
}

TEST(ParseYaml, OwnKeysWinOverMergedOnesAndEarlierOverLater) {
  EXPECT_EQ(AsJson("- &a {x: 1, y: 1}\n- &b {<<: *a, y: 2, z: 2}\n- {x: 3, <<: [*b, *a]}\n- {'<<': *a}"),
            R"([{"x":1,"y":1},{"x":1,"y":2,"z":2},{"x":3,"y":2,"z":2},{"<<":{"x":1,"y":1}}])");
}

TEST(ParseYaml, SaysWhatIsWrongAndWhere) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a: 1\n'a': 2", "line 2, column 1: 'a' is given twice"},
      {"a: 1\n---\nb: 2", "line 3, column 1: a second YAML document starts here"},
      {"a:\n\tb: 1", "line 2, column 1: YAML does not allow a tab here"},
      {"a: 1\n\tb: 1", "line 2, column 1: YAML does not allow a tab here"},
      {"a: 'b\nc: 1\n", "line 1, column 4: this quote is never closed"},
      {"a: [b\nc: 1\n", "line 1, column 4: this '[' is not closed, or a comma is missing"},
      {"a: 1\nb\nc: 1", "line 2, column 1: this is not 'key: value'"},
      {"a:\n  b: 1\n c: 1", "line 3, column 2: unexpected indentation or text"},
      {"a: \"C:\\keys\"", "line 1, column 7: unknown escape in double quotes"},
      {"a: *.example.com", "line 1, column 4: '*' starts an alias in YAML"},
      {"a:\xc2\xa0"
       "1\nb: 2",
       "line 1, column 3: this is a no-break space"},
      {"```yaml\na: 1\n```", "line 1, column 1: this is a Markdown fence, not YAML"},
      {"a: caf\xe9\nb: 1", "line 1, column 7: this is not valid UTF-8"},
      {Utf16(u"\ufeffa: \xd800", false), "line 1, column 4: this is not valid UTF-8"},
      {Utf16(u"a: 1", false), "line 1, column 2: a NUL byte is not allowed"},
      {"a: \x1b", "line 1, column 4: the control character U+001B is not allowed"},
      {"a: !vault b", "line 1, column 4: the tag '!vault' is not supported here"},
      {"a: !!binary YQ==", "line 1, column 4: the tag '!!binary' is not supported here"},
      {"a: *b", "line 1, column 4: no anchor '&b' comes before this alias"},
      {"a: &a [*a]", "line 1, column 8: the alias '*a' is inside its own anchor"},
      {"<<: 1", "line 1, column 5: only maps can be merged with '<<'"},
      {"a: {{ b }}", "line 1, column 5: a key must be text, not a list or a map"},
  };
  for (const auto& [text, message] : cases) EXPECT_EQ(ErrorOf(text), message);
}

TEST(ParseYaml, RefusesPastEachLimit) {
  EXPECT_OK(ParseYaml(Repeated("[", kMaxYamlDepth) + Repeated("]", kMaxYamlDepth)));
  EXPECT_EQ(ErrorOf(std::string(kMaxYamlBytes, '[')), "line 1, column 65: nested more than 64 deep");
  EXPECT_EQ(ErrorOf(std::string(kMaxYamlBytes + 1, ' ')), "the file is larger than 8 MiB");
  EXPECT_EQ(ErrorOf(Repeated("%TAG !a! b\n", 101)), "more than 100 %TAG directives");
}

TEST(ParseYaml, AliasesCannotGetRoundALimit) {
  std::string wide = "- &a0 x\n";
  std::string deep = wide;
  for (int i = 1; i < 70; ++i) {
    wide += fmt::format("- &a{} [{}]\n", i, Repeated(fmt::format("*a{},", i - 1), 9));
    deep += fmt::format("- &a{} [*a{}]\n", i, i - 1);
  }
  EXPECT_EQ(ErrorOf(wide), "line 7, column 32: the file holds more than 500000 keys and values");
  EXPECT_EQ(ErrorOf(deep), "line 65, column 9: nested more than 64 deep");
  EXPECT_EQ(ErrorOf("- &a " + std::string(1 << 20, 'x') + Repeated("\n- *a", 40)),
            "line 33, column 3: the file expands to more than 32 MiB");
}

RC_GTEST_PROP(ReadYaml, AnyTextGivesATreeOrAnError, ()) {
  std::string text;
  for (int i = 0; i < 6; ++i) text += AwkwardText();
  const YamlFile file = ReadYaml(text, "f");
  RC_ASSERT(file.root != nullptr || file.diagnostics.has_errors());
  RC_ASSERT(file.diagnostics.Format().empty() == file.diagnostics.empty());
}

TEST(ToYaml, WritesBlockStyle) {
  const Value value =
      Object({{"list", Array({Object({{"a", 1}, {"b", Array({"x", Array({1.0, 1e20})})}}), Value()})},
              {"none", Object()},
              {"script", "one\n\n  two\n"},
              {"url", "https://example.com:6443/a"}});
  EXPECT_EQ(ToYaml(value), R"(list:
  - a: 1
    b:
      - x
      - - 1.0
        - 1.0e+20
  - null
none: {}
script: |
  one

    two
url: https://example.com:6443/a
)");
}

TEST(ToYaml, QuotesWhatEitherVersionOfYamlWouldType) {
  for (const std::string text :
       {"",   "1.30", "0640", "007", "1_000", "1:30", "1e3",  "0x1f", ".inf", "2027-01-31", "no", "Y",
        "On", "NULL", "~",    "<<",  "=",     "a: b", "a #b", "a:",   "- a",  "*a",         "::1"}) {
    EXPECT_EQ(ToYaml(Object({{text, text}})), fmt::format("\"{0}\": \"{0}\"\n", text));
  }
}

TEST(ToYaml, AKeyOfAnyLengthRoundTrips) {
  const Value value =
      Array({Object({{std::string(2000, 'k'), Array({1})}, {std::string(2000, 'l'), "a\nb"}})});
  EXPECT_TRUE(Must(ParseYaml(ToYaml(value))) == value);
}

RC_GTEST_PROP(ToYaml, AnyValueRoundTripsAsYamlAndAsJson, ()) {
  const Value value = AnyValue(4);
  RC_LOG() << ToYaml(value);
  RC_ASSERT(Must(ParseYaml(ToYaml(value))) == value);
  RC_ASSERT(Must(ParseJson(ToJson(value))) == value);
}

}  // namespace
}  // namespace slipway::doc
