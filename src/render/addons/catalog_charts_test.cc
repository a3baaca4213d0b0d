// Every derived value, against what its chart says of its values.
#include <filesystem>

#include "base/text.h"
#include "doc/json.h"
#include "spec/addons.h"
#include "support/catalog_examples.h"

namespace slipway::render {
namespace {

using doc::Value;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::Must;

constexpr std::string_view kCharts = "../shared/data/charts";
// tests/commands/charts.sh checks these, given the charts themselves.
constexpr std::string_view kNotThere = "calicoCrds metallb awsCcm localVolumes registry";
// Maps that a chart passes on whole, though its defaults have some members.
constexpr auto kPassedOn = std::to_array<std::string_view>(
    {"calico.installation", "calico.defaultFelixConfiguration", "traefik.service.spec", "hcloudCcm.env"});

std::string TypeOf(const Value& value) {
  if (value.is_map()) return "object";
  if (value.is_list()) return "array";
  if (value.is_text()) return "string";
  if (value.is_bool()) return "boolean";
  return value.is_null() ? "null" : "number";
}

// Stricter than Helm, which lets through a key that no template reads.
class Chart {
 public:
  explicit Chart(const spec::CatalogEntry& entry) : addon_(entry.name) {
    const std::string stem = fmt::format("{}/{}-{}.values", kCharts, entry.chart, entry.version);
    text_ = ReadFile(stem + ".yaml").ValueOr("");
    if (!text_.empty()) defaults_ = Must(doc::ParseYaml(text_));
    if (const auto schema = ReadFile(stem + ".schema.json"); schema.ok())
      schema_ = Must(doc::ParseJson(*schema));
  }

  bool is_there() const { return !defaults_.is_null() || !schema_.is_null(); }
  std::vector<std::string> Faults(const Value& values) const {
    std::vector<std::string> faults;
    Check(addon_, values, defaults_, schema_, faults);
    return faults;
  }

 private:
  const Value& Resolved(const Value& schema) const {
    const std::string& reference = schema["$ref"].text();
    return reference.empty() ? schema : schema_["$defs"][reference.substr(reference.rfind('/') + 1)];
  }

  static bool Allows(const Value& schema, const Value& value) {
    const std::vector<std::string> types =
        schema["type"].is_text() ? std::vector{schema["type"].text()} : schema["type"].texts();
    if (!types.empty() && !Contains(types, TypeOf(value)) &&
        !(value.is_integer() && Contains(types, "integer")))
      return false;
    if (schema["enum"].is_list() && !Contains(schema["enum"].list(), value)) return false;
    if (!schema["minimum"].is_null() && value.real() < schema["minimum"].real()) return false;
    if (!schema["maximum"].is_null() && value.real() > schema["maximum"].real()) return false;
    const Value& choices = schema["anyOf"].is_null() ? schema["oneOf"] : schema["anyOf"];
    return choices.is_null() ||
           std::ranges::any_of(choices.list(), [&](const Value& choice) { return Allows(choice, value); });
  }

  void Check(const std::string& path, const Value& value, const Value& usual, const Value& reference,
             std::vector<std::string>& faults) const {
    const Value& schema = Resolved(reference);
    if (schema.is_map() ? !Allows(schema, value) : !usual.is_null() && TypeOf(usual) != TypeOf(value))
      return faults.push_back(fmt::format("{} cannot be {}", path, doc::ToJson(value)));
    for (const Value& item : value.list()) Check(path + "[]", item, {}, schema["items"], faults);
    const bool open =
        (usual.map().empty() && schema["properties"].map().empty()) || Contains(kPassedOn, path);
    for (const auto& [key, member] : value.map()) {
      const Value& described = schema["properties"][key];
      const bool shown_in_a_comment = schema_.is_null() && text_.find("# " + key + ": ") != std::string::npos;
      if (described.is_null() && (schema["additionalProperties"] == Value(false) ||
                                  !(open || usual.map().contains(key) || shown_in_a_comment))) {
        faults.push_back(fmt::format("{}.{} is unknown", path, key));
      } else {
        Check(path + "." + key, member, usual[key],
              described.is_null() ? schema["additionalProperties"] : described, faults);
      }
    }
  }

  std::string addon_, text_;
  Value defaults_, schema_;
};

class Charts : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(kCharts)) GTEST_SKIP() << "there is no " << kCharts;
  }
};

// Each file as it is, and with the edits that take the other branches.
std::vector<model::Desired> Examples() {
  std::vector<model::Desired> examples;
  for (const char* name : {"hetzner", "one-host", "ipv6"}) {
    for (const char* plugin : {"cilium", "calico", "flannel"}) {
      for (const char* way : {"routing: vxlan, encryption: none", "routing: vxlan, encryption: wireguard",
                              "routing: direct, encryption: none, mtu: null"}) {
        const bool refused = name == std::string("hetzner") && plugin != std::string("cilium") &&
                             std::string_view(way).starts_with("routing: direct");
        if (!refused)
          examples.push_back(DesireExample(name, fmt::format("network: {{plugin: {}, {}}}", plugin, way)));
      }
    }
  }
  examples.push_back(DesireExample("hetzner", "addons: {traefik: false, ingressNginx: {expose: hostPorts}}"));
  examples.push_back(DesireExample("logins"));
  return examples;
}

TEST_F(Charts, KnowEveryDerivedValue) {
  const std::vector<model::Desired> examples = Examples();
  for (const spec::CatalogEntry& entry : spec::AddonCatalog()) {
    if (entry.chart.empty()) continue;
    const Chart chart(entry);
    EXPECT_NE(chart.is_there(), Contains(Words(kNotThere), entry.name)) << entry.name;
    if (!chart.is_there()) continue;
    size_t values = 0;
    for (const model::Desired& example : examples) {
      const auto addon = std::ranges::find(example.addons, entry.name, &model::Addon::name);
      if (addon == example.addons.end()) continue;
      values += addon->values.map().size();
      EXPECT_THAT(chart.Faults(addon->values), IsEmpty());
    }
    EXPECT_GT(values, 0) << "no example derives a value for " << entry.name;
  }
}

TEST_F(Charts, WouldNoticeAWrongOne) {
  const auto faults = [](std::string_view addon, std::string_view values) {
    return Chart(*spec::FindInCatalog(addon)).Faults(Must(doc::ParseYaml(values)));
  };
  EXPECT_THAT(faults("traefik", "service: {type: NodePort}"), ElementsAre("traefik.service.type is unknown"));
  EXPECT_THAT(faults("traefik", "ports: {web: {hostPort: a}}"),
              ElementsAre(R"(traefik.ports.web.hostPort cannot be "a")"));
  EXPECT_THAT(faults("cilium", "{mtu: 1, MTU: a}"),
              ElementsAre(R"(cilium.MTU cannot be "a")", "cilium.mtu is unknown"));
  EXPECT_THAT(faults("certManager", "crds: {enable: true}"),
              ElementsAre("certManager.crds.enable is unknown"));
  EXPECT_THAT(faults("flannel", "{podCIDR: a, flannel: {args: a}}"),
              ElementsAre(R"(flannel.flannel.args cannot be "a")", "flannel.podCIDR is unknown"));
}

}  // namespace
}  // namespace slipway::render
