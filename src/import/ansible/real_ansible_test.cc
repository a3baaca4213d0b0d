// Holds the reader against Ansible's own programs. The scenario `inventory-reader` installs them and runs
// this.
#include <gtest/gtest.h>

#include <random>

#include "base/process.h"
#include "base/text.h"
#include "doc/json.h"
#include "support/inventories.h"

namespace slipway::imports::ansible {
namespace {

using testing::Files;
using testing::InventoryFolder;
using testing::Must;
using testing::ReadInventory;

constexpr unsigned kInventories = 40;
constexpr int kScalars = 3000;

Finished RunAnsible(std::vector<std::string> command) {
  // Before 2.19 it passes over a folder's .ini files unless it is told otherwise.
  command.insert(command.begin(), {"env", "LC_ALL=C.UTF-8", "ANSIBLE_INVENTORY_IGNORE=.bak,.md",
                                   "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true"});
  return Must(Run(command, Context().WithTimeout(std::chrono::minutes(5))));
}

doc::Value WithoutVaults(const doc::Value& value) {
  if (!value["__ansible_vault"].is_null()) return "(opaque)";
  doc::Value plain = value;
  for (const auto& [name, member] : value.map()) plain.Set(name, WithoutVaults(member));
  return plain;
}

void AddMembers(const doc::Value& listing, const std::string& group, std::set<std::string>& hosts) {
  for (const std::string& host : listing[group]["hosts"].texts()) hosts.insert(host);
  for (const std::string& child : listing[group]["children"].texts()) AddMembers(listing, child, hosts);
}

void ExpectTheSame(const std::string& path) {
  const Finished theirs = RunAnsible({"ansible-inventory", "--list", "-i", path});
  ASSERT_EQ(theirs.status, 0) << theirs.errors;
  const doc::Value listing = Must(doc::ParseJson(theirs.output));
  const Inventory ours = Must(ReadInventory(path));
  ASSERT_FALSE(ours.hosts.empty());

  for (const auto& entry : listing.map()) EXPECT_TRUE(entry.first == "_meta" || ours.FindGroup(entry.first));
  for (const Group& group : ours.groups) {
    std::set<std::string> their_hosts, our_hosts;
    AddMembers(listing, group.name, their_hosts);
    for (const Host& host : ours.hosts) {
      if (ours.IsIn(host, group.name)) our_hosts.insert(host.name);
    }
    EXPECT_EQ(our_hosts, their_hosts) << group.name;
  }
  for (const Host& host : ours.hosts) {
    const doc::Value expected = WithoutVaults(listing["_meta"]["hostvars"][host.name]);
    const doc::Value found = testing::VariablesOf(ours, host);
    EXPECT_EQ(found.map().size(), expected.map().size()) << host.name;
    for (const auto& [name, value] : expected.map())
      EXPECT_EQ(doc::ToJson(found[name]), doc::ToJson(value)) << host.name << " " << name;
  }
}

// Few names and many places, so that most variables are given several times.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Files Site() {
    for (size_t at = groups_.size(); at > 1; --at) std::swap(groups_[at - 1], groups_[Below(at)]);
    Files files;
    // A group's children come before it here, so there is no cycle.
    for (size_t group = 0; group < groups_.size(); ++group) {
      const bool yaml = Below(2) == 0;
      files[fmt::format("{}{}", group, yaml ? ".yml" : ".ini")] = yaml ? YamlGroup(group) : IniGroup(group);
    }
    files["first"] = "alone" + IniVariables(" ") + "\nn1\n[all:vars]" + IniVariables("\n") + "\n";
    for (const std::string& group : Words(Join(groups_, " ") + " all ungrouped"))
      AddFiles("group_vars/" + group, files);
    for (const std::string& host : Words("n1 n02 db-a.example.com alone"))
      AddFiles("host_vars/" + host, files);
    return files;
  }

  std::string Text(std::string_view characters) {
    std::string text(1 + Below(6), ' ');
    for (char& character : text) character = characters[Below(characters.size())];
    return text;
  }

 private:
  size_t Below(size_t limit) { return random_() % limit; }
  std::string OneOf(std::string_view choices) {
    const std::vector<std::string> all = Split(choices, '|');
    return all[Below(all.size())];
  }
  std::string Hosts() {
    return OneOf(
        "n1|n[1:3]|n[01:03]|n[1:7:3]:2222|db-[a:c].example.com|r[0:1]-[a:b]|192.0.2.[9:10]:22|n2:2200|2001:"
        "db8::5");
  }
  std::string Variable(std::string_view sign, const std::string& choices) {
    const std::string name = OneOf("a|b|c|d|e|ansible_port");
    return name + std::string(sign) + (Below(3) > 0 ? std::to_string(++serial_) : OneOf(choices));
  }
  std::string IniVariables(std::string_view before) {
    std::string text;
    for (size_t count = Below(4); count > 0; --count) {
      text += before;
      text += Variable(
          "=", R"(True|yes|None|1.50|010|'x y'|"[1, 'a']"|"{'k': (1, 2)}"|a\ b|1,2|x=y||'"q"'|{{a}})");
    }
    return text;
  }
  std::string YamlVariables(const std::string& indent) {
    std::string text;
    for (size_t count = Below(4); count > 0; --count)
      text +=
          indent +
          Variable(": ", "yes|Off|~|010|1:20|'no'|[1, on]|{k: 1, k: 2}|{<<: {k: 1, l: 1}, k: 2}|'{{ a }}'") +
          "\n";
    return text;
  }

  std::string IniGroup(size_t group) {
    const std::string& name = groups_[group];
    std::string text = "[" + name + ":vars]" + IniVariables("\n");
    if (Below(4) == 0) text += "\nansible_group_priority=" + OneOf("0|5");
    text += "\n[" + name + "] # hosts\n";
    for (size_t count = Below(3); count > 0; --count) {
      text += Hosts();
      text += IniVariables(" ") + "\n";
    }
    text += "[" + name + ":children]\n";
    for (size_t count = group == 0 ? 0 : Below(3); count > 0; --count) text += groups_[Below(group)] + "\n";
    return text;
  }

  std::string YamlGroup(size_t group) {
    std::string text = groups_[group] + ":\n  vars:\n" + YamlVariables("    ");
    if (Below(4) == 0) text += "    ansible_group_priority: " + OneOf("0|5") + "\n";
    text += "  hosts:\n";
    for (size_t count = Below(3); count > 0; --count) {
      text += "    '" + Hosts() + "':\n";
      text += YamlVariables("      ");
    }
    text += "  children:\n";
    for (size_t count = group == 0 ? 0 : Below(3); count > 0; --count)
      text += "    " + groups_[Below(group)] + ":\n";
    return text;
  }

  void AddFiles(const std::string& stem, Files& files) {
    for (size_t count = Below(3); count > 0; --count) {
      const std::string path = stem + OneOf(".yml|.yaml|.json|/a.yml|/B|/c/d.yaml|/e.bak|/.f.yml|/g.d/h.yml");
      files[path] = YamlVariables("");
    }
  }

  std::mt19937 random_;
  std::vector<std::string> groups_ = Words("Zone a_b a-b db web web2 kube_node");
  int serial_ = 0;
};

class RealAnsible : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!EnvironmentVariable("SLIPWAY_TEST_ANSIBLE"))
      GTEST_SKIP() << "the scenario inventory-reader runs this";
  }
};

TEST_F(RealAnsible, ReadsTheFixturesAlike) {
  for (const char* path : {"prod", "prod/hosts.ini", "legacy", "legacy/hosts.yaml"}) {
    SCOPED_TRACE(path);
    ExpectTheSame(std::string("src/import/testdata/kubespray/") + path);
  }
}

TEST_F(RealAnsible, ReadsGeneratedInventoriesAlike) {
  for (unsigned seed = 1; seed <= kInventories && !HasFailure(); ++seed) {
    const Files files = Generator(seed).Site();
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, ::testing::PrintToString(files)));
    ExpectTheSame(InventoryFolder(files).path());
  }
}

TEST_F(RealAnsible, TypesScalarsAlike) {
  Generator generator(1);
  std::string ini = "[g]\nh\n[g:vars]\n", yaml;
  for (int count = 0; count < kScalars; ++count) {
    // Each name shows its text. What is left out has no form in JSON, or is no YAML scalar.
    const std::string literal = generator.Text(count % 2 == 0 ? "00119_.-+exo" : "1a,,()[]''\" #\\");
    if (literal.find("...") == std::string::npos && Split(literal, 'e').back().size() < 3)
      ini += fmt::format("ini_{}={}\n", Hex(literal), literal);
    const std::string plain = generator.Text("0011589_.:-+ex");
    if (!plain.ends_with(':') && plain != "-" && plain.find("x_") == std::string::npos)
      yaml += fmt::format("yaml_{}: {}\n", Hex(plain), plain);
  }
  ExpectTheSame(InventoryFolder({{"hosts.ini", ini}, {"host_vars/h", yaml}}).path());
}

TEST_F(RealAnsible, RefusesTheSameMistakes) {
  for (const char* text : {"h x", "h x='", "h:", "[a b]", "[a:var]", "[a:vars]\nx=1", "[a:children]\nb",
                           "h[01:100]", "h[c:a]", "h[1]", "[a:children]\nb\n[b:children]\na"}) {
    const InventoryFolder folder(Files{{"hosts.ini", text}});
    EXPECT_NE(RunAnsible({"ansible-inventory", "--list", "-i", folder.PathOf("hosts.ini")}).status, 0)
        << text;
    EXPECT_FALSE(ReadInventory(folder.PathOf("hosts.ini")).ok()) << text;
  }
}

// `debug` runs within Ansible, and connects to nothing.
TEST_F(RealAnsible, FillsInReferencesAlike) {
  const InventoryFolder folder(Files{{"hosts", "h.example.com n=7 real=1.50"}, {"group_vars/all", R"(
flag: yes
map: {list: [p, "{{ n }}"], name: "{{ inventory_hostname_short }}"}
x: ["{{ n }}", "{{n}}-{{ flag }}-{{ real }}", "{{ flag }}", "{{ map.list }}", "{{ map['list'][0] }}", "{{ map }}",
    {k: "a {{ map.name }} {{ inventory_hostname }}"}]
)"}});
  const Finished theirs =
      RunAnsible({"ansible", "all", "-i", folder.path(), "-c", "local", "-m", "debug", "-a", "var=x"});
  ASSERT_EQ(theirs.status, 0) << theirs.errors;
  const Inventory ours = Must(ReadInventory(folder.path()));
  const Evaluated x = Evaluate(ours.Find(ours.hosts[0], "x")->value, {ours, ours.hosts[0], {}});
  EXPECT_EQ(doc::ToJson(testing::Shown(x.value)),
            doc::ToJson(Must(doc::ParseJson(theirs.output.substr(theirs.output.find('{'))))["x"]));
}

}  // namespace
}  // namespace slipway::imports::ansible
