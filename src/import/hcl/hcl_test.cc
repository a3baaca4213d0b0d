#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/text.h"
#include "doc/json.h"
#include "import/hcl/scope.h"
#include "import/hcl/syntax.h"
#include "support/testing.h"

namespace slipway::imports::hcl {
namespace {

using slipway::testing::MessageOf;
using slipway::testing::Must;
using ::testing::HasSubstr;

// Its `var_NAME` and `local_NAME` define what references look up.
Result<Input> Read(std::string_view text, Syntax syntax = Syntax::kNative) {
  TRY_ASSIGN(const Node file, Parse(text, "f.tf", syntax));
  Scope scope;
  for (const Node& node : file.children) {
    std::string name = node.name;
    std::ranges::replace(name, '_', '.');
    scope.Define(name, node);
  }
  return scope.Evaluate(file, "f.tf");
}

std::string Json(std::string_view text, Syntax syntax = Syntax::kNative) {
  return doc::ToJson(Must(Must(Read(text, syntax)).ToValue()));
}

std::string Repeated(std::string_view text, size_t count) {
  std::string whole;
  for (size_t i = 0; i < count; ++i) whole += text;
  return whole;
}

TEST(Hcl, ReadsLiterals) {
  const std::pair<const char*, const char*> cases[] = {
      {R"("a\tb\"c\\ \u00e9\U0001F600")", "\"a\\tb\\\"c\\\\ é😀\""},
      {R"("$${a} %%{b} $ $$ 5% # // /*")", R"("${a} %{b} $ $$ 5% # // /*")"},
      {R"("a${"b"}${2}${true}")", R"("ab2true")"},
      {R"("${[1]}")", "[1]"},
      {"[007, -2, 1.5, 3.0, 1e3, (4), null, false,]", "[7,-2,1.5,3,1000,4,null,false]"},
      {"{a = 1, \"b c\" : 2\n 3 = 4\n a = 5}", R"({"3":4,"a":5,"b c":2})"},
      {"[ # one\n 1, // two\n 2 /* three\n */, 3\n]", "[1,2,3]"},
      {"<<E\n  a\\n \"b\" # c\n\n  E", R"("  a\\n \"b\" # c\n\n")"},
      {"<<-E\n    a\n\n      b ${1}\n    c\n  E\n", R"("a\n\n  b 1\nc\n")"},
      {"<<-E\n  a\n${1}\nE\n", R"("  a\n1\n")"},
      {"<<E\nEE\nE x\nE\n", R"("EE\nE x\n")"},
      {"<<E\nE\n", R"("")"},
  };
  for (const auto& [written, meant] : cases)
    EXPECT_EQ(Json(fmt::format("x = {}", written)), fmt::format(R"({{"x":{}}})", meant)) << written;
}

TEST(Hcl, ReadsTheFormsOfTerraform011) {
  EXPECT_EQ(Json("labels { \"a/b\" = \"1\", c.d = true }\nm = { inner { x = 1 } }\nb\n{\n}"),
            R"({"b":{},"labels":{"a/b":"1","c.d":true},"m":{"inner":{"x":1}}})");
}

TEST(Hcl, MakesMapsOfLabelsAndListsOfRepeatedBlocks) {
  EXPECT_EQ(Json("a \"b\" c { x = 1 }\nd { x = 1 }\nd { x = 2 }\nd {}"),
            R"({"a":{"b":{"c":{"x":1}}},"d":[{"x":1},{"x":2},{}]})");
}

TEST(Hcl, PassesOverExpressionsAndGoesOnAtTheRightLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"file(\"/etc/shadow\")", "a call of file()"},
      {"\"${join(\"}\", [\"${a}\"])}\"", "a call of join()"},
      {"provider::a::b(\n[1]...\n)", "a call of provider::a::b()"},
      {"a == 1 ? \"b\" : c - 1", "a condition"},
      {"(1 +\n 2) * -a", "a calculation"},
      {"!a", "a calculation"},
      {"[for k, v in a : v if k]", "a for expression"},
      {"{\nfor v in a :\nv => 1...\n}", "a for expression"},
      {"{(a) = 1}", "a map with a computed key"},
      {"a.*.b[*].c.0", "an item of a list or a map"},
      {"\"%{ if a }b%{ endif }\"", "a template"},
      {"<<E\n${~ 1}\nE", "a template"},
      {"module.net.id", "an output of module.net"},
      {"data.a.b.c", "a value of a data source"},
      {"aws_vpc.main.id", "a value that only Terraform knows"},
      {"hunter2", "a word without quotes"},
      {"var.a.b", "a part of var.a"},
      {"\"x-${var.a}\"", "var.a, which has no value in these files"},
  };
  for (const auto& [written, why] : cases) {
    SCOPED_TRACE(written);
    const Input file = Must(Read(fmt::format("\nx = {}\nafter = 1", written)));
    EXPECT_EQ(file.Find("x")->why_opaque, why);
    EXPECT_EQ(file.Find("x")->place.ToString(), "f.tf:2");
    EXPECT_EQ(file.Find("after")->place.line, 2 + Lines(written).size());
  }
}

TEST(Hcl, LooksUpVariablesAndLocals) {
  const Input file =
      Must(Read("var_a = 3\nlocal_b = [\"n-${var.a}\",\n var.a]\nx = \"${local.b}\"\nlocal_c = "
                "local.d\nlocal_d = local.c"));
  EXPECT_EQ(doc::ToJson(Must(file.Find("x")->ToValue())), R"(["n-3",3])");
  EXPECT_EQ(file.Find("x")->children[1].place.line, 4U);
  EXPECT_EQ(file.Find("local_c")->why_opaque, "local.d, which refers to itself");
}

TEST(Hcl, ReadsJson) {
  EXPECT_EQ(Json(R"({"a": "${b} \/ \ud83d\ude00", "c"
                     : [-1.5e1, null]
                     , "d": {}})",
                 Syntax::kJsonValues),
            R"({"a":"${b} / 😀","c":[-15,null],"d":{}})");
  const Input file = Must(Read(R"({"module": {"m": {"//": "a comment", "a": "$${b}",
                                                    "c": "${file(\"x\")}"}}})",
                               Syntax::kJsonConfiguration));
  const Input& module = *file.Find("module")->Find("m");
  ASSERT_EQ(module.children.size(), 2U);
  EXPECT_EQ(module.Find("a")->scalar, "${b}");
  EXPECT_EQ(module.Find("c")->why_opaque, "a call of file()");
  EXPECT_EQ(module.Find("c")->place.line, 2U);
  EXPECT_EQ(MessageOf(Read("[1]", Syntax::kJsonValues)), "f.tf:1:1: expected a JSON object");
}

TEST(Hcl, NamesThePlaceOfAMistakeAndShowsNoValue) {
  const std::pair<const char*, const char*> cases[] = {
      {"a = \"hunter2\nb = 1", "1:5: this text is not closed in its line"},
      {"é = 'hunter2'", "1:5: text needs straight double quotes"},
      {"a = “hunter2”", "1:5: text needs straight double quotes"},
      {"a = 0hunter2", "1:6: expected the end of the line; text needs double quotes"},
      {"a = 10.0.0.0/8", "1:9: a number has one dot; an address or a version needs double quotes"},
      {R"(a = "C:\q")", R"(1:8: this is not an escape; write \\ for a backslash)"},
      {R"(a = "\ud800")", R"(1:6: this is not an escape; write \\ for a backslash)"},
      {"a = <<E\nhunter2\n", "1:5: this heredoc is not closed: no line has its word alone"},
      {"a = 1\n/* hunter2", "2:1: this comment is not closed"},
      {"m \"x\" {\n a = [1,\n", "2:6: this bracket is not closed"},
      {"a = [1 2]", "1:8: expected ',' or ']'"},
      {"a = 1\n}", "2:1: this '}' closes nothing"},
      {"a: 1", "1:2: expected '=' or '{'"},
      {"a =\nb = 1", "1:4: expected a value"},
      {"a = 1\n\na = 2", "3:1: this name already has a value, on line 1"},
      {"a = 1e999", "1:5: this number is out of range"},
  };
  for (const auto& [text, message] : cases) EXPECT_EQ(MessageOf(Read(text)), fmt::format("f.tf:{}", message));
}

TEST(Hcl, RefusesWhatIsPastALimit) {
  for (const char* opening : {"[", "(", "{a=", "f(", "\"${", "\"%{if ", "a?", "a[", "[for a in "})
    EXPECT_THAT(MessageOf(Read("a = " + Repeated(opening, 100000))), HasSubstr("nested more than 64 deep"))
        << opening;
  EXPECT_THAT(MessageOf(Read(Repeated("a {\n", 100000))), HasSubstr("nested more than 64 deep"));
  EXPECT_THAT(MessageOf(Read("a = [" + Repeated("1,", kMaxNodes) + "]")), HasSubstr("more than 500000 keys"));

  for (const char* doubled : {"[local.a{0}, local.a{0}]", "\"${{local.a{0}}}${{local.a{0}}}\""}) {
    std::string text = "local_a0 = \"" + Repeated("x", 1000) + "\"\n";
    for (int i = 0; i < 30; ++i)
      text += fmt::format("local_a{} = {}\n", i + 1, fmt::format(fmt::runtime(doubled), i));
    EXPECT_THAT(MessageOf(Read(text)), HasSubstr("the values expand to more than"));
  }
  std::string chain;
  for (int i = 0; i < 1000; ++i) chain += fmt::format("local_a{} = local.a{}\n", i, i + 1);
  EXPECT_THAT(MessageOf(Read(chain)), HasSubstr("references are nested more than 64 deep"));
}

std::string AnyText() {
  const std::vector<std::string> pieces = {"a",  "é",  " ",    "\n", "\t", "\"",  "\\", "#",
                                           "//", "/*", "${a}", "%{", "}",  "<<E", "="};
  return Join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)), "");
}

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char byte : text) escaped += std::string(byte == '$' || byte == '%' ? 2 : 1, byte);
  return escaped;
}

doc::Value AnyValue(int depth) {
  const int kind = *rc::gen::inRange(0, depth == 0 ? 4 : 6);
  if (kind == 0) return {};
  if (kind == 1) return *rc::gen::arbitrary<bool>();
  if (kind == 2) return *rc::gen::arbitrary<int>();
  if (kind == 3) return AnyText();
  doc::Value whole = kind == 4 ? doc::Array() : doc::Object();
  for (int count = *rc::gen::inRange(0, 4); count > 0; --count) {
    if (kind == 4) whole.Append(AnyValue(depth - 1));
    if (kind == 5) whole.Set(AnyText(), AnyValue(depth - 1));
  }
  return whole;
}

// With comments and spaces wherever they may be.
std::string Untidy(const doc::Value& value) {
  const auto space = [] { return *rc::gen::element<std::string>("", " ", "\t", " /* } */ "); };
  const auto line_end = [] { return *rc::gen::element<std::string>("\n", " # ]\n", " // \"\n\n"); };
  if (!value.is_list() && !value.is_map()) return space() + Escaped(doc::ToJson(value)) + space();
  std::string text = value.is_list() ? "[" : "{";
  for (const doc::Value& item : value.list()) text += Untidy(item) + "," + line_end();
  for (const auto& [key, member] : value.map())
    text += Untidy(key) + *rc::gen::element("=", ":") + Untidy(member) +
            *rc::gen::element(line_end(), std::string(","));
  return text + (value.is_list() ? "]" : "}");
}

RC_GTEST_PROP(Hcl, AnyValueIsReadBackHoweverItIsLaidOut, ()) {
  const doc::Value file = doc::Object({{"x", AnyValue(3)}});
  RC_ASSERT(Json("x =" + Untidy(file["x"])) == doc::ToJson(file));
  RC_ASSERT(Json(doc::ToPrettyJson(file), Syntax::kJsonValues) == doc::ToJson(file));
}

RC_GTEST_PROP(Hcl, AnyTextIsReadBackFromAHeredoc, ()) {
  const std::string text = "first\n" + AnyText() + "\n";
  RC_ASSERT(Must(Read("x = <<END\n" + Escaped(text) + "END")).Find("x")->scalar.text() == text);
  std::string indented;
  for (const std::string& line : Lines(Escaped(text)))
    indented += (Trim(line).empty() ? "" : "   ") + line + "\n";
  RC_ASSERT(Must(Read("x = <<-END\n" + indented + " END")).Find("x")->scalar.text() == text);
}

RC_GTEST_PROP(Hcl, AnyTokensGiveATreeOrAnErrorWithAPlace, ()) {
  std::vector<std::string> tokens =
      Words(R"(a = " \ \u ${ %{ ~ } { [ ] ( ) , . ... : ? - * 1 1e for in if => <<E <<-E E /* */ # var.a é)");
  tokens.insert(tokens.end(), {" ", "\n", "\nE\n", "\xff"});
  for (int round = 0; round < 50; ++round) {
    const std::string text = Join(
        *rc::gen::resize(12, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(tokens))), "");
    for (const auto& read : {Read("var_a = " + text),
                             Read("{\"locals\": {\"a\": \"" + text + "\"}}", Syntax::kJsonConfiguration)})
      if (!read.ok()) RC_ASSERT(read.error().message.starts_with("f.tf:"));
  }
}

}  // namespace
}  // namespace slipway::imports::hcl
