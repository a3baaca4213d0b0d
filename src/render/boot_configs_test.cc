#include "render/boot_configs.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "model/boot.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::render {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;
using testing::MessageOf;
using testing::Must;
using ::testing::Not;

class BootConfigsTest : public ::testing::Test {
 protected:
  // `more` is merged into the example.
  Result<std::map<std::string, std::string>> Render(const std::string& more = "{}",
                                                    BootFormat format = BootFormat::kIgnition) {
    doc::Value file = Must(doc::ParseYaml(spec::LoadFile("examples/flatcar.yaml").spec.value().text()));
    doc::Merge(file, Must(doc::ParseYaml(more)));
    const spec::LoadResult loaded = spec::LoadText(doc::ToYaml(file));
    if (!loaded.spec) return Refused("{}", loaded.diagnostics.Format());
    return BootConfigs(*loaded.spec, format, std::string(64, 'a'), keys_);
  }

  // Its files by path, and its units by name.
  static std::map<std::string, std::string> Unpacked(const std::string& ignition) {
    const doc::Value config = Must(doc::ParseJson(ignition));
    std::map<std::string, std::string> parts;
    for (const doc::Value& file : config["storage"]["files"].list()) {
      const std::string& source = file["contents"]["source"].text();
      parts[file["path"].text()] =
          source.starts_with("data:") ? DecodeBase64(Split(source, ',').at(1)).value() : source;
    }
    for (const doc::Value& unit : config["systemd"]["units"].list())
      parts[unit["name"].text()] = unit["contents"].text();
    return parts;
  }

  BootKeys keys_;
};

TEST_F(BootConfigsTest, GivesOneForEachNamedHostAndOpenPoolAndTheSameEveryTime) {
  const auto configs = Must(Render());
  EXPECT_THAT(configs, ElementsAre(Key("hosts/ca-1.ign"), Key("hosts/cp-1.ign"), Key("hosts/cp-2.ign"),
                                   Key("hosts/etcd-1.ign"), Key("hosts/etcd-2.ign"), Key("hosts/etcd-3.ign"),
                                   Key("pools/workers.ign")));
  EXPECT_EQ(Must(Render()), configs);
}

TEST_F(BootConfigsTest, TheOnlyPrivateKeyIsTheFirstSignersBootstrapKey) {
  std::vector<std::string> holders;
  for (const auto& [name, config] : Must(Render())) {
    for (const auto& [path, text] : Unpacked(config)) {
      EXPECT_THAT(text, Not(HasSubstr(Lines(keys_.token_key).at(2))));
      if (text.find("PRIVATE KEY") != std::string::npos) holders.push_back(fmt::format("{}:{}", name, path));
    }
  }
  EXPECT_THAT(holders, ElementsAre("hosts/ca-1.ign:/etc/slipway-boot/first-signer.json"));
}

TEST_F(BootConfigsTest, OnlyANewTokenChangesAPoolsConfig) {
  const auto before = Must(Render());
  EXPECT_EQ(Must(Render("{kubernetes: {version: 1.33.4}, kubelet: {maxPods: 50}}")).at("pools/workers.ign"),
            before.at("pools/workers.ign"));
  const auto rotated = Must(Render("pools: {workers: {tokenGeneration: 2}}"));
  EXPECT_NE(rotated.at("pools/workers.ign"), before.at("pools/workers.ign"));
  EXPECT_EQ(rotated.at("hosts/cp-1.ign"), before.at("hosts/cp-1.ign"));
}

TEST_F(BootConfigsTest, AUsersUnitReplacesOurs) {
  const auto parts = Unpacked(Must(Render("pools: {workers: {units: [{name: slipway-boot.service, content: "
                                          "\"[Service]\\nExecStart=/x\\n\"}]}}"))
                                  .at("pools/workers.ign"));
  EXPECT_EQ(parts.at("slipway-boot.service"), "[Service]\nExecStart=/x\n");
}

TEST_F(BootConfigsTest, AFileHasItsModeHoweverThatIsSpelt) {
  for (const char* mode : {"640", "0640", "0o640"}) {
    const auto configs =
        Must(Render(fmt::format("os: {{files: [{{path: /etc/a, content: b, mode: '{}'}}]}}", mode)));
    const doc::Value config = Must(doc::ParseJson(configs.at("pools/workers.ign")));
    std::map<std::string, std::int64_t> modes;
    for (const doc::Value& file : config["storage"]["files"].list())
      modes[file["path"].text()] = file["mode"].integer();
    EXPECT_EQ(modes["/etc/a"], 0640) << mode;
  }
}

TEST_F(BootConfigsTest, SaysWhatIsTooLarge) {
  for (const BootFormat format : {BootFormat::kIgnition, BootFormat::kCloudInit}) {
    const auto with = [&](size_t size) {
      return Render("pools: {workers: {files: [{path: /etc/big, content: " + std::string(size, 'x') + "}]}}",
                    format);
    };
    EXPECT_OK(with(16000));
    EXPECT_THAT(MessageOf(with(25000)), AllOf(HasSubstr("the limit is 32768"), HasSubstr("bytes)")));
  }
}

TEST_F(BootConfigsTest, AUrlIsNeverCode) {
  const std::string url = "http://192.0.2.1/a;b$(c)'d";
  const std::string text =
      Must(Render("machines: {boot: {agentUrl: \"" + url + "\"}}", BootFormat::kCloudInit))
          .at("hosts/cp-1.yaml");
  const doc::Value::List fetch = Must(doc::ParseYaml(text))["runcmd"].list().at(0).list();
  EXPECT_THAT(fetch.at(2).text(), Not(HasSubstr("192.0.2.1")));
  EXPECT_EQ(fetch.at(4).text(), url);
}

TEST_F(BootConfigsTest, FlatcarsUpdatersAreSetForEachPool) {
  const auto configs =
      Must(Render("{os: {flatcar: {locksmithd: enabled}}, pools: {ca: {os: {flatcar: {updateEngine: "
                  "disabled, locksmithd: "
                  "disabled}}}, workers: {os: {flatcar: {locksmithd: omitted, reprovision: true, containerd: "
                  "flatcar}}}}}"));
  const auto settings = [&](const std::string& name) {
    return Unpacked(configs.at(name))["/etc/flatcar/update.conf"];
  };
  EXPECT_EQ(settings("hosts/ca-1.ign"), "SERVER=disabled\nREBOOT_STRATEGY=off\n");
  EXPECT_EQ(settings("hosts/cp-1.ign"), "REBOOT_STRATEGY=reboot\n");
  EXPECT_THAT(settings("hosts/etcd-1.ign"), HasSubstr("WINDOW_START=10:00\n"));
  EXPECT_THAT(settings("hosts/etcd-3.ign"), HasSubstr("WINDOW_START=14:00\n"));
  EXPECT_EQ(settings("pools/workers.ign"), "");
  EXPECT_THAT(configs.at("pools/workers.ign"),
              AllOf(HasSubstr("flatcar-reset"), Not(HasSubstr("/etc/extensions"))));
  EXPECT_THAT(configs.at("hosts/cp-1.ign"),
              AllOf(Not(HasSubstr("flatcar-reset")), HasSubstr("containerd-flatcar.raw")));
}

}  // namespace
}  // namespace slipway::render
