// The reader of inventories. real_ansible_test.cc holds it against Ansible itself.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/text.h"
#include "doc/json.h"
#include "import/ansible/host_pattern.h"
#include "import/ansible/hosts_file.h"
#include "import/ansible/python_literal.h"
#include "import/ansible/yaml_document.h"
#include "support/inventories.h"

namespace slipway::imports::ansible {
namespace {

using ::testing::ElementsAre;
using testing::Files;
using ::testing::HasSubstr;
using testing::InventoryFolder;
using testing::MessageOf;
using testing::Must;
using testing::ReadInventory;
using testing::Shown;
using Cases = std::vector<std::pair<std::string, std::string>>;

// The variables of host h, as JSON, or the error.
std::string Read(const Files& files) {
  const InventoryFolder folder(files);
  const Result<Inventory> inventory = ReadInventory(folder.path());
  if (!inventory.ok()) return folder.Short(inventory.error().message);
  return doc::ToJson(testing::VariablesOf(*inventory, inventory->hosts.at(inventory->FindHost("h").value())));
}

std::vector<std::string> PassedOver(const Files& files) {
  const InventoryFolder folder(files);
  std::vector<std::string> lines;
  for (const KeyReport& report : Must(ReadInventory(folder.path())).passed_over)
    lines.push_back(
        folder.Short(report.source.place.ToString() + " " + report.source.key + ": " + report.reason));
  return lines;
}

// The value of x for host h.
Input Evaluation(const std::string& variables) {
  const InventoryFolder folder(Files{{"hosts", "h.example.com"}, {"group_vars/all", variables}});
  const Inventory inventory = Must(ReadInventory(folder.path()));
  const Input defaults = Must(ReadYamlDocument("usual: '{{ a }}!'", "")).root;
  const auto is_secret = [](std::string_view name, const Input& /*value*/) { return name == "password"; };
  return Evaluate(inventory.Find(inventory.hosts[0], "x")->value,
                  {inventory, inventory.hosts[0], defaults, is_secret})
      .value;
}

int Between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

std::string TextFrom(const std::string& characters) {
  return *rc::gen::container<std::string>(rc::gen::elementOf(characters));
}

TEST(HostPattern, ExpandsRangesAndTakesPorts) {
  for (const auto& [pattern, expected] : Cases{
           {"web", "web"},
           {"web:2222", "web port 2222"},
           {"n[8:11].x", "n8.x n9.x n10.x n11.x"},
           {"n[08:10]:22", "n08 n09 n10 port 22"},
           {"n[:2]", "n0 n1 n2"},
           {"n[1:9:4]", "n1 n5 n9"},
           {"[y:B]", "y z A B"},
           {"[a:b]-[1:2]:22", "a-1 a-2 b-1 b-2 port 22"},
           {"n[2:1]", ""},
           {"2001:db8::1", "2001:db8::1"},
           {"[2001:db8::[1:2]]:22", "2001:db8::1 2001:db8::2 port 22"},
           {"[192.0.2.1]:22", "192.0.2.1 port 22"},
       }) {
    const HostPattern hosts = Must(ExpandHostPattern(pattern));
    EXPECT_EQ(Join(hosts.names, " ") + (hosts.port ? fmt::format(" port {}", *hosts.port) : ""), expected);
  }
}

TEST(HostPattern, RefusesBadAndHugeRanges) {
  for (const auto& [pattern, message] : Cases{
           {"n[1", "never closed"},
           {"n[1]", "[FIRST:LAST]"},
           {"n[1:]", "[FIRST:LAST]"},
           {"n[1:5:0]", "above 0"},
           {"n[01:100]", "same length"},
           {"n[c:a]", "ends before it begins"},
           {"n[a:9]", "two letters"},
           {"n[1:99999999999999999999]", "at most 9 digits"},
           {"n[0:999999999]", "more than 10000 hosts"},
           {"[0:99][0:99][0:99]", "more than 10000 hosts"},
       }) {
    EXPECT_THAT(MessageOf(ExpandHostPattern(pattern)), HasSubstr(message)) << pattern;
  }
}

RC_GTEST_PROP(HostPattern, ARangeHasEachOfItsStepsAtOneWidth, ()) {
  const int first = Between(0, 400), last = Between(first, 999), step = Between(1, 50);
  const HostPattern hosts = Must(ExpandHostPattern(fmt::format("n[{:04}:{:04}:{}]x", first, last, step)));
  RC_ASSERT(hosts.names.size() == static_cast<size_t>((last - first) / step + 1));
  for (size_t at = 0; at < hosts.names.size(); ++at) {
    RC_ASSERT(hosts.names[at].size() == 6U);
    RC_ASSERT(std::stoi(hosts.names[at].substr(1)) == first + static_cast<int>(at) * step);
  }
}

RC_GTEST_PROP(HostPattern, AnyTextIsRefusedOrLeavesNoRange, ()) {
  const Result<HostPattern> hosts = ExpandHostPattern(TextFrom("[[]]::0019az"));
  if (!hosts.ok()) RC_SUCCEED("refused");
  RC_ASSERT(hosts->names.size() <= kMaxHosts);
  for (const std::string& name : hosts->names) RC_ASSERT(!Contains(name, '['));
}

TEST(PythonLiteral, TypesWhatPythonWouldAndLeavesTheRestAsText) {
  for (const auto& [text, json] : Cases{
           {"True", "true"},
           {"true", R"("true")"},
           {"yes", R"("yes")"},
           {"None", "null"},
           {"-1_000 # many", "-1000"},
           {"0x1f", "31"},
           {"007", R"("007")"},
           {"1.30", "1.3"},
           {"10.0.0.1", R"("10.0.0.1")"},
           {"30000-32767", R"("30000-32767")"},
           {"word # kept", R"("word # kept")"},
           {R"('a\tb' "\x41" r'\n')", R"("a\tbA\\n")"},
           {"[1, ('a',), {'k': 1, 'k': 2},]", R"([1,["a"],{"k":2}])"},
           {"1,2", "[1,2]"},
           {"[a, b]", R"("[a, b]")"},
           {"__import__('os')", "\"__import__('os')\""},
           {"", R"("")"},
       }) {
    EXPECT_EQ(doc::ToJson(Shown(ReadPythonLiteral(text, {}))), json) << text;
  }
  EXPECT_TRUE(ReadPythonLiteral(std::string(100000, '[') + std::string(100000, ']'), {}).scalar.is_text());
}

TEST(AnsibleYaml, HasTheTypesOfVersionOnePointOne) {
  const YamlDocument document = Must(ReadYamlDocument(
      "[yes, Off, y, 'no', 0640, 08, 1:30, 1_000, 1e3, 1.5e+1, ~, !!str 1, !unsafe 2]", "f"));
  EXPECT_EQ(doc::ToJson(Shown(document.root)),
            R"([true,false,"y","no",416,"08",90,1000,"1e3",15.0,null,"1","2"])");
}

TEST(AnsibleYaml, TakesTheLastOfAKeyAndMergesBelowIt) {
  const Files files{{"hosts", "h"}, {"group_vars/all", "a: &a {p: 1, q: 1}\nb: 1\nb:\n  q: 2\n  <<: *a\n"}};
  EXPECT_EQ(Read(files), R"({"a":{"p":1,"q":1},"b":{"p":1,"q":2}})");
  EXPECT_THAT(PassedOver(files),
              ElementsAre("group_vars/all:2 b: line 3 gives it again, and Ansible takes only the last"));
}

TEST(AnsibleYaml, RefusesWhatIsPastALimit) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 12; ++level)
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  EXPECT_THAT(MessageOf(ReadYamlDocument(bomb, "f")), HasSubstr("more than 500000 keys and values"));
  EXPECT_EQ(MessageOf(ReadYamlDocument(std::string(1000, '['), "f")), "f:1: nested more than 64 deep");
}

TEST(Inventory, ReadsAnUntidyIniFile) {
  EXPECT_EQ(Read({{"hosts.ini",
                   "\xef\xbb\xbf; note\r\n  [late:vars]  # before its group\r\n a\xc2\xa0= two words "
                   "\r\n\r\n[late:children]\r\n"
                   "web # why\r\n[web]\r\n\th:2222\tb='x y' c=\"[1, 2]\" d=a\\ b e=#gone\r\nh:22 f=1 f=2"}}),
            R"({"a":"two words","ansible_port":2222,"b":"x y","c":[1,2],"d":"a b","e":"","f":2})");
}

TEST(Inventory, NamesTheLineOfAMistakeAndShowsNoValue) {
  for (const auto& [text, message] : Cases{
           {"h\nh password=hunter 2", "hosts:2: word 3 is not NAME=VALUE"},
           {"h password='hunter2", "hosts:1: a quote is never closed"},
           {"[a b]", "hosts:1: a section's title may have no spaces"},
           {"[a:var]", "hosts:1: a section is [GROUP]"},
           {"[all:vars]\nhunter2", "hosts:2: expected NAME=VALUE"},
           {"[a:children]\nb", "hosts:2: the group 'b' has no section"},
           {"[a:vars]\nx=1", "hosts:1: the group 'a' has no section"},
           {"[a:children]\nb\n[b:children]\na", "hosts:2: the group 'b' is a child of 'a', and so of itself"},
           {"[a:children]\nall", "hosts:2: the group 'all' is a child of 'a', and so of itself"},
           {"[all:vars]\nansible_group_priority=high",
            "hosts:2: ansible_group_priority must be a whole number"},
           {"a[1:9999]\nb[1:9999]", "hosts:2: the inventory has more than 10000 hosts"},
           {"all:\n  hosts:\n    - h", "hosts:2: 'hosts' must be a map"},
           {"all:\n  vars:\n    x: {{ hunter2 }}", "hosts:3: a key must be text"},
           {"all:\n  vars:\n    x: *hunter2", "hosts:3: this alias has no anchor"},
           {"all:\n  vars:\n    x: 'hunter2", "hosts:3: this quote is never closed"},
       }) {
    const std::string error = Read({{"hosts", text}});
    EXPECT_THAT(error, ::testing::StartsWith(message));
    EXPECT_THAT(error, ::testing::Not(HasSubstr("hunter")));
  }
  EXPECT_THAT(Read({{"hosts.yml", "```yaml\nall:\n```"}}),
              HasSubstr("hosts.yml:1: this is a Markdown fence"));
  EXPECT_THAT(Read({{"hosts", "h"}, {"group_vars/all", "x=1"}}),
              HasSubstr("group_vars/all:1: a file of variables"));
}

TEST(Inventory, BoundsNestingAndRepetition) {
  std::string chain = "[g0]\nh\n", repeated;
  for (int level = 1; level < 100; ++level) chain += fmt::format("[g{}:children]\ng{}\n", level, level - 1);
  EXPECT_THAT(Read({{"hosts", chain}}), HasSubstr("groups are nested more than 64 deep"));
  for (int line = 0; line < 101; ++line) repeated += "h[0:9999]\n";
  EXPECT_THAT(Read({{"hosts", repeated}}), HasSubstr("hosts:101: the inventory has more than 1000000 ties"));
}

TEST(Inventory, EachPlaceWinsOverThoseBeforeIt) {
  const Cases places{
      {"hosts", "[all:vars]\nx={}\n"},
      {"hosts", "[parent:vars]\nx={}\n"},
      {"hosts", "[b:vars]\nx={}\n"},
      {"group_vars/all.yml", "x: {}"},
      {"group_vars/parent.json", "{{\"x\": {}}}"},
      {"group_vars/b/1.yml", "x: {}"},
      {"group_vars/b/2/deep", "x: {}"},
      {"group_vars/c.yaml", "x: {}"},
      {"group_vars/a", "x: {}"},
      {"hosts", "[all]\nh x={}\n"},
      {"host_vars/h.yml", "x: {}"},
  };
  Files files{
      {"hosts", "[parent:children]\na\nb\nc\n[a]\nh\n[b]\nh\n[c]\nh\n[a:vars]\nansible_group_priority=2\n"}};
  for (size_t at = 0; at < places.size(); ++at) {
    files[places[at].first] += fmt::format(fmt::runtime(places[at].second), at);
    EXPECT_EQ(Read(files), fmt::format(R"({{"x":{}}})", at));
  }
}

TEST(Inventory, ListsWhatItDoesNotReadAndRunsNothing) {
  const testing::TempDir outside;
  const Files files{{"hosts.yml", "all:\n  hosts: h\n  host: typo\n"},
                    {"cloud.py", "#!/bin/sh\ntouch " + (outside / "ran").string()},
                    {"ec2.yml", "plugin: aws_ec2"},
                    {"cluster.tfvars", "h x=1\nsize = 3"},
                    {"group_vars/all/vault.yml", "$ANSIBLE_VAULT;1.1;AES256\n00"},
                    {"group_vars/all/old.yml.bak", "x: 2"},
                    {"group_vars/all.yml", "x: 3"},
                    {"host_vars/gone.yml", "\nx: 4"}};
  EXPECT_EQ(Read(files), "{}");
  EXPECT_THAT(
      PassedOver(files),
      ElementsAre(HasSubstr("cloud.py: it is a script, which is never run"),
                  HasSubstr("it is no file of hosts: cluster.tfvars:2: word 3"),
                  HasSubstr("ec2.yml: it sets up an inventory plugin"),
                  HasSubstr("hosts.yml:3 host: Ansible passes over it too"),
                  HasSubstr("old.yml.bak: Ansible does not read it"),
                  HasSubstr("vault.yml: it is encrypted with ansible-vault"),
                  "group_vars/all.yml:1 x: Ansible does not read it: it finds group_vars/all first",
                  HasSubstr("host_vars/gone.yml:2 x: Ansible does not read it: the inventory has no host")));
  const InventoryFolder folder(files);
  EXPECT_THAT(MessageOf(ReadHosts(folder.PathOf("cloud.py"))),
              HasSubstr("it is a script, which is never run"));
  EXPECT_FALSE(std::filesystem::exists(outside / "ran"));
}

TEST(Inventory, RefusesAFolderThatLinksToItself) {
  const InventoryFolder folder(Files{{"hosts", "h"}, {"group_vars/all/x", ""}});
  std::filesystem::create_directory_symlink(".", folder.PathOf("group_vars/all/again"));
  EXPECT_THAT(MessageOf(ReadInventory(folder.path())), HasSubstr("folders are nested more than 16 deep"));
}

RC_GTEST_PROP(IniHosts, AQuotedTextComesBackOnItsLine, ()) {
  const std::string text = TextFrom("ab1 \t#;=[]{},'\"\\");
  const int blank_lines = Between(0, 5);
  Inventory inventory;
  const std::string line = "h x=" + ShellQuote(doc::ToJson(text)) + " # note";
  RC_ASSERT(ReadIniHosts(std::string(blank_lines, '\n') + line, "f", inventory).ok());
  RC_ASSERT(inventory.definitions.size() == 1U);
  RC_ASSERT(inventory.definitions[0].value.scalar == text);
  RC_ASSERT(inventory.definitions[0].value.place.line == static_cast<size_t>(blank_lines + 1));
}

RC_GTEST_PROP(IniHosts, AnyLinesGiveAnInventoryOrAnErrorWithItsPlace, ()) {
  const std::vector<std::string> pieces =
      Split("\n|\n|\n[a]\n|\n[b:children]\n|\n[a:vars]\n|a|b|h[1:2]| x=|=|[|]|:|'|\"|\\|#| |{|(|1|,", '|');
  const std::string text =
      Join(*rc::gen::container<std::vector<std::string>>(Between(0, 12), rc::gen::elementOf(pieces)), "");
  Inventory inventory;
  Status read = ReadIniHosts(text, "f", inventory);
  if (read.ok()) read = inventory.Link();
  if (!read.ok()) {
    const auto line = static_cast<size_t>(ParseInteger(Split(read.error().message, ':').at(1)).value_or(0));
    RC_ASSERT(line >= 1 && line <= Lines(text).size());
    return;
  }
  for (const Host& host : inventory.hosts)
    RC_ASSERT(host.groups.size() >= 2 && host.groups[0] == Inventory::kAll);
}

TEST(References, FollowsNamesMembersAndDefaults) {
  const std::string variables = "a: 7\nb: '{{a}}'\nm: {k: [p, '{{ b }}'], flag: yes}\nx: ";
  for (const auto& [text, json] : Cases{
           {"'{{ b }}'", "7"},
           {"'{{ a }}-{{ m.flag }}'", R"("7-True")"},
           {"\"{{ m['k'][1] }}\"", "7"},
           {"['{{ m.k }}']", R"([["p",7]])"},
           {"'{{ usual }}'", R"("7!")"},
           {"'{{ inventory_hostname_short }}'", R"("h")"},
           {"[1, '{{ nothing }}']", "[1,\"(opaque)\"]"},
       }) {
    EXPECT_EQ(doc::ToJson(Shown(Evaluation(variables + text))), json) << text;
  }
}

TEST(References, EvaluatesNothingElse) {
  std::string bomb = "'{{ b0 }}'\nb40: text";
  for (int level = 0; level < 40; ++level)
    bomb += fmt::format("\nb{0}: '{{{{ b{1} }}}}{{{{ b{1} }}}}'", level, level + 1);
  for (const auto& [text, why] : Cases{
           {"\"{{ lookup('pipe', 'id') }}\"", "never executed"},
           {"'{{ a | int }}'", "never executed"},
           {"'{% if a %}b{% endif %}'", "never executed"},
           {"'{{ a'", "never closed"},
           {"'{{ ansible_default_ipv4.address }}'", "a fact"},
           {"'{{ y }}'\ny: '{{ x }}'", "lead back"},
           {"'{{ y }}'\ny: !vault '00'", "never decrypted"},
           {"'a{{ y }}'\ny: '{{ password }}'\npassword: p", "a secret"},
           {"!unsafe '{{ y }}'\ny: 1", "!unsafe"},
           {bomb, "more than 1 MiB"},
       }) {
    EXPECT_THAT(Evaluation("x: " + text).why_opaque, HasSubstr(why)) << text;
  }
}

}  // namespace
}  // namespace slipway::imports::ansible
