#include "bundle/gather.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "bundle/registries.h"
#include "clients/archive.h"
#include "model/pulled_image.h"
#include "spec/load.h"
#include "support/registry.h"

namespace slipway::bundle {
namespace {

using ::testing::ElementsAre;
using testing::Must;

spec::Spec SpecWith(const std::string& more, const std::string& name = "cluster.yaml") {
  const spec::LoadResult loaded = spec::LoadText(
      "apiVersion: slipway/v1\nname: site\npools: {all: {roles: [control-plane, etcd, worker], count: 1}}\n" +
          more,
      name);
  if (!loaded.spec) throw std::runtime_error(loaded.diagnostics.Format());
  return *loaded.spec;
}

std::vector<std::string> Tried(const spec::Spec& spec, const std::string& registry) {
  std::vector<std::string> tried;
  for (const clients::RegistryEndpoint& endpoint : Must(EndpointsOf(spec, registry)))
    tried.push_back(
        Join(Words(endpoint.api.ToString() + " " + endpoint.mirrored + " " + endpoint.login), " "));
  return tried;
}

TEST(Registries, AreTriedAsTheHostsWouldTryThem) {
  const testing::TempDir folder;
  ASSERT_OK(WriteFileAtomically(folder / "password", "secret\r\n", 0600));
  const spec::Spec spec = SpecWith(R"(
containerd:
  mirrors:
    - {registry: docker.io, url: "https://m.test/v2/hub/"}
    - {registry: "*", url: "http://any.test"}
    - {registry: "own.test:5000", url: "http://own.test:5000"}
  credentials:
    - {host: docker.io, username: hub, password: {file: password}}
    - {host: "m.test:443", username: m, password: {file: password}}
    - {host: locked.test, username: m, password: {file: absent}}
)",
                                   folder / "cluster.yaml");
  EXPECT_THAT(Tried(spec, "docker.io"), ElementsAre("https://m.test/v2/hub docker.io m:secret",
                                                    "https://registry-1.docker.io/v2 hub:secret"));
  EXPECT_THAT(Tried(spec, "r.test"), ElementsAre("http://any.test/v2 r.test", "https://r.test/v2"));
  EXPECT_THAT(Tried(spec, "own.test:5000"), ElementsAre("http://own.test:5000/v2"));
  EXPECT_THAT(Tried(SpecWith(""), "localhost:5000"),
              ElementsAre("https://localhost:5000/v2", "http://localhost:5000/v2"));
  EXPECT_THAT(testing::MessageOf(EndpointsOf(spec, "locked.test")), ::testing::HasSubstr("which is absent"));
}

TEST(Gather, WritesAnImageLayoutUnderTheNameThatARuntimeLooksUp) {
  const testing::TempDir folder;
  testing::RegistryContent content;
  const doc::Value image = content.AddImage("amd64", "a layer");
  const doc::Value index = content.AddIndex({content.AddImage("arm64", "arm"), image});
  content.Tag("1", index);
  const testing::HttpServer mirror([&](const net::HttpRequest& request) { return content.Serve(request); });
  const std::string registry = mirror.where().ToString();
  const spec::Spec spec = SpecWith(
      fmt::format("containerd: {{mirrors: [{{registry: '{}', url: '{}'}}]}}", registry, mirror.Url()));
  const auto source = clients::OpenArtifactSource(folder.path(), folder / "cache");
  clients::ArtifactCache cache(folder / "cache");

  for (const auto& [suffix, root] :
       {std::pair<std::string, doc::Value>(":1", image), {"@" + index["digest"].text(), index}}) {
    const std::string reference = registry + "/app" + suffix;
    const auto items = Must(Gather(
        spec, {model::PulledImage("own", reference, "amd64")}, *source, cache, [](const model::Artifact&) {},
        testing::Patiently()));
    std::string archive;
    ASSERT_OK(items.at(0).write(clients::SinkInto(archive, 1 << 20)));
    EXPECT_EQ(crypto::Sha256(archive), items[0].artifact.sha256);
    ASSERT_OK(WriteFileAtomically(folder / "image.tar", archive, 0644));

    const std::string layer = "blobs/sha256/" + crypto::Sha256("a layer");
    const std::string top = "blobs/sha256/" + root["digest"].text().substr(7);
    std::map<std::string, std::string> members;
    const auto keep = [&](const std::string& name, std::string_view text) {
      members[name] = text;
      return Status();
    };
    ASSERT_OK(clients::ReadArchiveMembers(folder / "image.tar", {"oci-layout", "index.json", layer, top},
                                          keep, Context()));
    EXPECT_EQ(members.size(), 4);
    const doc::Value entry = Must(doc::ParseJson(members["index.json"]))["manifests"].list().at(0);
    EXPECT_EQ(entry["annotations"]["io.containerd.image.name"].text(), reference);
    EXPECT_EQ(entry["digest"].text(), root["digest"].text());
  }
}

}  // namespace
}  // namespace slipway::bundle
