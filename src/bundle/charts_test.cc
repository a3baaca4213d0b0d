#include "bundle/charts.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/files.h"
#include "bundle/local_chart.h"
#include "clients/archive.h"
#include "clients/chart_repository.h"
#include "clients/gzip.h"
#include "doc/yaml.h"
#include "model/helm.h"
#include "spec/load.h"
#include "support/registry.h"

namespace slipway::bundle {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;
using testing::Patiently;

class Charts : public ::testing::Test {
 protected:
  std::unique_ptr<clients::ArtifactSource> Open(const std::string& settings = "") const {
    const spec::LoadResult loaded = spec::LoadText(
        "apiVersion: slipway/v1\nname: a\npools: {all: {roles: [control-plane, etcd, worker], count: 1}}\n" +
            settings,
        folder / "cluster.yaml");
    if (!loaded.spec) throw std::runtime_error(loaded.diagnostics.Format());
    return WithCharts(*loaded.spec, clients::OpenArtifactSource(folder.path(), folder / "cache"),
                      folder / "cache");
  }
  void Write(const std::string& path, std::string_view text) const {
    ASSERT_OK(WriteFileAtomically(folder / path, text, 0644));
  }
  static model::Artifact Chart(const std::string& origin, const std::string& version = "1.2.3") {
    return {.component = "chart", .version = version, .arch = "any", .name = "web", .origin = origin};
  }
  static std::string IndexWith(const std::string& url, const std::string& digest) {
    return fmt::format(
        "entries:\n  other: [{{version: 1.2.3}}]\n  web:\n  - {{version: 2.0.0}}\n"
        "  - {{version: v1.2.3, urls: ['{}'], digest: '{}'}}\n",
        url, digest);
  }

  const testing::TempDir folder;
  const std::string archive = Must(clients::Gzip("a chart"));
};

TEST_F(Charts, ComeFromARepositoryOnceAndAreVerified) {
  std::string served = archive;
  const testing::HttpServer server([&](const net::HttpRequest& request) -> testing::Reply {
    if (request.target == "/stable/index.yaml")
      return {.body = IndexWith("all/web.tgz", crypto::Sha256(archive))};
    return {.status = request.target == "/stable/all/web.tgz" ? 200 : 404, .body = served};
  });
  const model::Artifact chart = Must(Open()->Describe(Chart(server.Url("/stable/")), Patiently()));
  EXPECT_EQ(Must(ReadFile(Must(Open()->Fetch(chart, Patiently())))), archive);
  EXPECT_EQ(server.requests().size(), 2);

  ASSERT_OK(RemoveAll(folder / "cache"));
  served = Must(clients::Gzip("another"));
  EXPECT_THAT(MessageOf(Open()->Fetch(chart, Patiently())), HasSubstr("does not match its checksum"));
  EXPECT_THAT(MessageOf(Open()->Describe(Chart(server.Url("/stable"), "3.0.0"), Patiently())),
              HasSubstr("it has 2.0.0, v1.2.3, and not that version"));
}

TEST_F(Charts, ALoginGoesOnlyToTheRepository) {
  const testing::HttpServer store([&](const net::HttpRequest&) { return testing::Reply{.body = archive}; });
  const testing::HttpServer server(
      [&](const net::HttpRequest&) { return testing::Reply{.body = IndexWith(store.Url("/web.tgz"), "")}; });
  Write("password", "p@ss:/word\n");
  ASSERT_OK(
      Open(fmt::format(
               "containerd: {{credentials: [{{host: '{}', username: me, password: {{file: password}}}}]}}",
               server.where().ToString()))
          ->Describe(Chart(server.Url()), Patiently()));
  EXPECT_EQ(server.requests().at(0).target, "/index.yaml");
  EXPECT_EQ(server.requests().at(0).Header("Authorization"), "Basic " + Base64("me:p@ss:/word"));
  EXPECT_EQ(store.requests().at(0).Header("Authorization"), "");
}

TEST_F(Charts, ComeFromARegistry) {
  testing::RegistryContent content;
  const doc::Value layer = content.Add("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive);
  content.Put("v1.2.3_build", doc::ToJson(doc::Object({{"layers", doc::Array({layer})}})));
  content.Tag("2.0.0", content.AddImage("amd64", "a layer"));
  const testing::HttpServer server([&](const net::HttpRequest& request) { return content.Serve(request); });
  const std::string registry = server.where().ToString();
  const auto source =
      Open(fmt::format("containerd: {{mirrors: [{{registry: '{}', url: '{}'}}]}}", registry, server.Url()));
  EXPECT_EQ(Must(source->Describe(Chart("oci://" + registry + "/charts", "1.2.3+build"), Patiently())).sha256,
            crypto::Sha256(archive));
  EXPECT_EQ(server.requests().at(0).target, "/v2/charts/web/manifests/1.2.3_build");
  EXPECT_THAT(MessageOf(source->Describe(Chart("oci://" + registry, "2.0.0"), Patiently())),
              HasSubstr("no chart"));
}

TEST_F(Charts, ComeFromTheArtifactFolderIfItListsThem) {
  Write("web.tgz", archive);
  Write("index.json",
        fmt::format(R"({{"format": 1, "artifacts": [{{"component": "chart", "arch": "any", "name": "web",
      "version": "1.2.3", "path": "web.tgz", "sha256": "{}"}}]}})",
                    crypto::Sha256(archive)));
  const model::Artifact chart = Must(Open()->Describe(Chart("http://127.0.0.1:1"), Patiently()));
  EXPECT_EQ(chart.origin, "http://127.0.0.1:1");
  EXPECT_EQ(Must(Open()->Fetch(chart, Patiently())), folder / "web.tgz");
}

TEST_F(Charts, AFolderIsPackedTheSameUntilAFileThatCountsChanges) {
  const std::vector<std::string> paths{
      "Chart.yaml", "templates/a.yaml", "templates/.swap", "notes/a", "a.bak", "x/top", "top"};
  for (const std::string& path : paths) Write("web/" + path, "text");
  Write("web/.helmignore", "\xef\xbb\xbf*.bak\r\n# a comment\r\nnotes/\r\n/top\r\n");
  const model::Artifact chart = Must(Open()->Describe(Chart("./web", "local"), Patiently()));
  std::vector<std::string> members;
  std::vector<std::string> packed;
  members.reserve(paths.size());
  for (const std::string& path : paths) members.push_back("chart/" + path);
  const auto list = [&](const std::string& member, std::string_view) {
    packed.push_back(member);
    return Status();
  };
  ASSERT_OK(clients::ReadArchiveMembers(Must(Open()->Fetch(chart, Patiently())), members, list, Patiently()));
  EXPECT_THAT(packed, ElementsAre("chart/Chart.yaml", "chart/templates/a.yaml", "chart/x/top"));

  ASSERT_OK(RemoveAll(folder / "cache"));
  Write("web/a.bak", "other");
  Write("web/Chart.yaml", "text");
  EXPECT_OK(Open()->Fetch(chart, Patiently()));
  ASSERT_OK(RemoveAll(folder / "cache"));
  Write("web/Chart.yaml", "other");
  EXPECT_THAT(MessageOf(Open()->Fetch(chart, Patiently())), HasSubstr("it has changed"));
}

TEST_F(Charts, WhatIsNoChartIsNamed) {
  Write("text", "text");
  EXPECT_THAT(MessageOf(ReadLocalChart(folder.path(), Patiently())), HasSubstr("no Chart.yaml"));
  EXPECT_THAT(MessageOf(ReadLocalChart(folder / "text", Patiently())), HasSubstr("neither"));
  EXPECT_THAT(MessageOf(clients::FindInChartIndex("<html>", "web", "1.0.0")),
              HasSubstr("not that of a chart repository"));
  EXPECT_THAT(MessageOf(clients::FindInChartIndex("entries:\n  web: [", "web", "1.0.0")), HasSubstr("line "));
  EXPECT_THAT(MessageOf(clients::FindInChartIndex(std::string(100000, '['), "web", "1.0.0")),
              HasSubstr("nested"));
}

RC_GTEST_PROP(ChartIndex, GivesTheUrlAsItWasWritten, ()) {
  const auto text = rc::gen::container<std::string>(rc::gen::inRange(' ', '~'));
  const std::string url = *text;
  const std::string name = *text;
  const doc::Value entry =
      doc::Object({{"version", "1.0.0"}, {"urls", doc::Array({url})}, {"description", *text}});
  const std::string index =
      doc::ToYaml(doc::Object({{"entries", doc::Object({{name, doc::Array({entry})}})}}));
  RC_ASSERT(Must(clients::FindInChartIndex(index, name, "1.0.0")).url == url);
  // Cut short anywhere, it gives an error or a beginning of the truth.
  const auto cut =
      clients::FindInChartIndex(index.substr(0, *rc::gen::inRange<size_t>(0, index.size())), name, "1.0.0");
  if (cut.ok()) RC_ASSERT(url.starts_with(cut->url));
}

}  // namespace
}  // namespace slipway::bundle
