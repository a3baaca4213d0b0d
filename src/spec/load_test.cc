#include "spec/load.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/files.h"
#include "base/text.h"
#include "crypto/certificate.h"
#include "doc/json.h"
#include "spec/explain.h"
#include "support/testing.h"

namespace slipway::spec {
namespace {

using testing::Must;

void ExpectGolden(const std::string& path, const std::string& actual) {
  if (EnvironmentVariable("SLIPWAY_UPDATE_GOLDEN")) {
    ASSERT_OK(WriteFileAtomically(path, actual, 0644));
  }
  EXPECT_EQ(Must(ReadFile(path)), actual) << "SLIPWAY_UPDATE_GOLDEN=1 rewrites " << path;
}

std::string Report(std::string_view text) { return LoadText(text, "f").diagnostics.Format(); }

// Adds the required keys that the fragment lacks.
std::string Completed(std::string fragment) {
  for (const std::string_view line :
       {"apiVersion: slipway/v1\n", "name: test\n",
        "pools: {all: {roles: [control-plane, etcd], hosts: [{name: one, address: 192.168.77.2}]}}\n"}) {
    const std::string key(line.substr(0, line.find(':') + 1));
    if (("\n" + fragment).find("\n" + key) == std::string::npos) fragment += line;
  }
  return fragment;
}

// A case in testdata/ is "=== title", a fragment of a file, "--- N errors" and the whole report. Rewriting
// the reports leaves N alone, so a new cascade or a lost error cannot slip in.
class Cases : public ::testing::TestWithParam<const char*> {};

TEST_P(Cases, GiveTheirReports) {
  const std::string path = fmt::format("src/spec/testdata/{}.txt", GetParam());
  std::string actual;
  std::string title;
  std::optional<std::string> fragment;
  for (const std::string& line : Lines(Must(ReadFile(path)))) {
    if (line.starts_with("=== ")) {
      title = line;
      fragment = "";
    } else if (line.starts_with("--- ")) {
      const LoadResult result = LoadText(Completed(fragment.value()), "f");
      EXPECT_EQ("--- " + Counted(result.diagnostics.error_count(), "error"), line) << title;
      EXPECT_EQ(result.spec.has_value(), !result.diagnostics.has_errors()) << title;
      actual += fmt::format("{}{}\n{}{}\n{}", actual.empty() ? "" : "\n", title, *fragment, line,
                            result.diagnostics.Format());
      fragment.reset();
    } else if (fragment) {
      *fragment += line + "\n";
    }
  }
  ASSERT_FALSE(actual.empty());
  ExpectGolden(path, actual);
}

INSTANTIATE_TEST_SUITE_P(Load, Cases,
                         ::testing::Values("keys", "values", "pools", "network", "components", "names",
                                           "features", "hetzner", "boot", "catalog", "auth", "projects"),
                         [](const auto& named) { return std::string(named.param); });

// The secret that `bytes` in a file gives, or the error.
std::string PasswordIn(std::string_view bytes) {
  const testing::TempDir folder;
  EXPECT_OK(WriteFileAtomically(folder / "password", bytes, 0600));
  const LoadResult result = LoadText(
      Completed("proxy: {http: 'http://p', username: a, password: {file: password}}\n"), folder / "f");
  if (!result.spec) return result.diagnostics.Sorted().at(0).message;
  return result.spec->Read(kProxyPassword, *result.spec->Get(kProxyPassword)).value();
}

TEST(Contents, ASecretReadsTheSameHoweverItsFileWasSaved) {
  for (const char* bytes : {" pä$s ", " pä$s \n", " pä$s \r\n  \n", "\xef\xbb\xbf pä$s \r\n\r\n"})
    EXPECT_EQ(PasswordIn(bytes), " pä$s ");
  const std::string cannot = "proxy.password: cannot use the file password: ";
  EXPECT_EQ(PasswordIn("one\ntwo\n"), cannot + "it has more than one line");
  EXPECT_EQ(PasswordIn("\n"), cannot + "it is empty");
  EXPECT_EQ(PasswordIn("p\xe4ss"), cannot + "it is not UTF-8 text");
}

// The first thing that is said of a fragment which names the file `in`.
std::string SaidOf(const std::string& fragment, std::string_view bytes) {
  const testing::TempDir folder;
  EXPECT_OK(WriteFileAtomically(folder / "in", bytes, 0600));
  const auto said = LoadText(Completed(fragment + "\n"), folder / "f").diagnostics.Sorted();
  return said.empty() ? "" : said.front().message;
}

TEST(Contents, ASlipInSavingAFileIsPointedOut) {
  using ::testing::EndsWith;
  using ::testing::HasSubstr;
  const std::string manifests = "addons: {mine: {manifests: [{file: in}]}}";
  for (const char* bytes : {"", "\r\n", "\xff\xfe"})
    EXPECT_THAT(SaidOf(manifests, bytes), HasSubstr("it is empty"));
  EXPECT_EQ(SaidOf(manifests, "# None yet.\n"), "");

  const std::string secret = "addons: {reloader: {secretValues: [{key: a.b, value: {file: in}}]}}";
  EXPECT_THAT(SaidOf(secret, "\n"), EndsWith("the file in is empty"));
  EXPECT_THAT(SaidOf(secret, "word \r\n"), HasSubstr("ends with a space"));
  for (const char* bytes : {"word\r\n", " two\n lines\n"}) EXPECT_EQ(SaidOf(secret, bytes), "");

  const std::string script = "os: {files: [{path: /usr/local/bin/x, content: {file: in}}]}";
  for (const char* bytes : {"#!/bin/sh\r\ntrue\r\n", "\xef\xbb\xbf#!/bin/sh\ntrue\n"})
    EXPECT_THAT(SaidOf(script, bytes), EndsWith("Linux will not run it"));
  for (const char* bytes : {"#!/bin/sh\ntrue\n", "text\r\n", ""}) EXPECT_EQ(SaidOf(script, bytes), "");

  EXPECT_THAT(SaidOf("apiServer: {aggregation: {clientCa: {file: in}}}", "0\x82\x01"),
              HasSubstr("expected PEM"));
}

TEST(Contents, AKeyMustBeThatOfItsCertificate) {
  const testing::TempDir folder;
  const auto one = Must(crypto::MakeAuthority("one", {0, 1}));
  const auto errors_with = [&](const crypto::PrivateKey& key) {
    EXPECT_OK(WriteFileAtomically(folder / "a.crt", "Bag Attributes\r\n" + one.certificate.ToPem(), 0600));
    EXPECT_OK(WriteFileAtomically(folder / "a.key", key.ToPem(), 0600));
    return LoadText(Completed("apiServer: {namedCertificates: [{names: a.example, certificate: {file: "
                              "a.crt}, key: {file: a.key}}]}\n"),
                    folder / "f")
        .diagnostics.Format();
  };
  EXPECT_THAT(errors_with(one.key),
              ::testing::HasSubstr(
                  "warning: apiServer.namedCertificates[0].names: the certificate is not for 'a.example'"));
  EXPECT_THAT(errors_with(one.key), ::testing::Not(::testing::HasSubstr("error")));
  EXPECT_THAT(errors_with(Must(crypto::PrivateKey::Generate())),
              ::testing::HasSubstr("is not the key of the certificate"));
}

TEST(Contents, AHostGetsBothTheCertificateAndTheKeyOfOneFile) {
  const testing::TempDir folder;
  const crypto::Authority pair = Must(crypto::MakeAuthority("a", {0, std::int64_t{1} << 32}));
  ASSERT_OK(WriteFileAtomically(folder / "a.pem", pair.certificate.ToPem() + pair.key.ToPem(), 0600));
  const std::string text = Completed(
      "apiServer: {namedCertificates: [{names: a.example, certificate: {file: a.pem}, key: {file: "
      "a.pem}}]}\n");
  const LoadResult on_host = LoadWithOutside(text, LoadText(text, folder / "f").spec.value().OutsideTexts());
  EXPECT_TRUE(on_host.spec) << on_host.diagnostics.Format();
}

TEST(ReferencePage, IsCurrent) { ExpectGolden("docs/settings.md", ReferencePage()); }

TEST(Load, AcceptsEveryExample) {
  const std::vector<std::string> names = Must(ListDirectory("examples"));
  ASSERT_THAT(names, ::testing::IsSupersetOf({"local.yaml", "ssh.yaml"}));
  for (const std::string& name : names) {
    if (!name.ends_with(".yaml")) continue;
    EXPECT_EQ(LoadFile("examples/" + name).diagnostics.Format(), "");
  }
}

TEST(Load, SaysWhyThereIsNoClusterFile) {
  EXPECT_EQ(LoadFile("none.yaml").diagnostics.Format(),
            "none.yaml: error: there is no such file\nhint: name another with -f, or write one with `slipway "
            "init`\n");
  EXPECT_EQ(LoadFile("examples").diagnostics.Format(),
            "examples: error: cannot read examples: Is a directory\n");
  EXPECT_EQ(LoadFile("/dev/zero").diagnostics.Format(), "/dev/zero: error: the file is larger than 8 MiB\n");
  EXPECT_EQ(Report("# soon\n"),
            "f: error: the file is empty\nhint: `slipway init` writes one to start from\n");
  EXPECT_EQ(Report("apiVersion: apps/v1\nkind: Deployment\n"),
            R"(f:1:13: error: apiVersion is 'apps/v1', so this is not a Slipway cluster file
    1 | apiVersion: apps/v1
      |             ^~~~~~~
hint: one starts with 'apiVersion: slipway/v1'; `slipway init` writes one
)");
  EXPECT_EQ(Report("- a\n"), R"(f:1:1: error: expected a map of settings, not a list
    1 | - a
      | ^~~
hint: for example, apiVersion: slipway/v1
)");
}

TEST(Load, ReportsAsJson) {
  EXPECT_EQ(doc::ToJson(DiagnosticsAsJson(LoadText(Completed(""), "f").diagnostics)),
            R"({"diagnostics":[],"valid":true})");
  EXPECT_EQ(doc::ToJson(DiagnosticsAsJson(LoadText(Completed("name: A\n"), "f").diagnostics)),
            R"({"diagnostics":[{"column":7,"file":"f","hint":"write 'a'","line":1,)"
            R"("message":"name: 'A' has capitals","severity":"error"}],"valid":false})");
}

TEST(Load, EachMissingKeyAtTheTopIsOneError) {
  std::vector<std::string> messages;
  for (const auto& item : LoadText("kubelet: {maxPods: 50}").diagnostics.Sorted())
    messages.push_back(item.message);
  EXPECT_THAT(messages,
              ::testing::ElementsAre("'apiVersion' is missing", "'name' is missing", "'pools' is missing"));
}

TEST(Load, TakesTheMostHostsThatItPromises) {
  std::string text =
      "machines: {provider: ssh}\nnetwork: {pods: 10.0.0.0/10}\npools:\n"
      "  control: {roles: [control-plane, etcd], hosts: [{name: cp, address: 192.0.2.1}]}\n"
      "  workers:\n    roles: [worker]\n    hosts:\n";
  for (int i = 1; i < kMaxHosts; ++i) {
    text += fmt::format("    - {{name: w-{}, address: 172.16.{}.{}, labels: {{a: b, c: d, e: f}}}}\n", i,
                        i / 256, i % 256);
  }
  const LoadResult result = LoadText(Completed(text));
  ASSERT_EQ(result.diagnostics.Format(), "");
  EXPECT_EQ(result.spec->pools().at(1).hosts.size(), kMaxHosts - 1);
}

RC_GTEST_PROP(Load, ADamagedFileIsUsableOrExplained, ()) {
  static const std::vector<std::string> tokens = Words(
      "~ [] {} 0 -1 no &a *a << '' [[]] {a:} - : :: ::/0 10.0.0.0/8 10.96.0.1 etcd local count: hosts: é "
      "1e99");
  const auto below = [](size_t count) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, count));
  };
  std::vector<std::string> lines =
      Lines(Must(ReadFile(*rc::gen::element("examples/ssh.yaml", "examples/local.yaml"))));
  for (size_t edits = 1 + below(3); edits > 0; --edits) {
    std::string& line = lines[below(lines.size())];
    std::vector<std::string> words = Split(line, ' ');
    words[words.size() - 1 - below(std::min<size_t>(words.size(), 2))] = tokens[below(tokens.size())];
    line = below(4) == 0 ? lines[below(lines.size())] : Join(words, " ");
  }
  RC_LOG() << Join(lines, "\n");
  const LoadResult result = LoadText(Join(lines, "\n"));
  RC_ASSERT(result.spec.has_value() == result.diagnostics.Format().empty());
  if (result.spec) RC_ASSERT(FixedSettings(*result.spec).contains("name"));
  for (const LocatedDiagnostic& item : result.diagnostics.Sorted())
    RC_ASSERT(item.line > 0U && !item.hint.empty());
}

}  // namespace
}  // namespace slipway::spec
