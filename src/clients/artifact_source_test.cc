// Folders, and a mirror on loopback that stands in for upstream. Nothing here may reach a real site.
#include "clients/artifact_source.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/parallel.h"
#include "base/process.h"
#include "clients/artifact_site.h"
#include "clients/artifact_upstream.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "support/http_server.h"

namespace slipway::clients {
namespace {

using crypto::Sha256;
using model::Artifact;
using ::testing::HasSubstr;
using testing::HttpServer;
using ::testing::IsEmpty;
using testing::MessageOf;
using testing::Must;
using testing::Patiently;
using testing::Reply;

const Artifact kKubelet{"kubernetes", "1.34.3", "arm64", "kubelet"};
const Artifact kEtcd{"etcd", "3.6.5", "arm64", "etcd"};
const std::string kKubeletPath = "dl.k8s.io/release/v1.34.3/bin/linux/arm64/kubelet";
const std::string kEtcdFolder = "github.com/etcd-io/etcd/releases/download/v3.6.5/";
const std::string kEtcdArchive = "etcd-v3.6.5-linux-arm64.tar.gz";

Artifact Named(Artifact artifact, const std::string& name) {
  artifact.name = name;
  return artifact;
}

// One folder, which is also served as a mirror that redirects to another port, as GitHub does. The content of
// every program is its name.
class Artifacts : public ::testing::Test {
 protected:
  void Put(const std::string& path, std::string_view content) const {
    ASSERT_OK(WriteFileAtomically(folder_ / path, content, 0644));
  }

  static std::string Archive(const std::vector<std::string>& members) {
    const testing::TempDir scratch;
    std::vector<std::string> argv{"tar", "-czf", "-", "-C", scratch.path()};
    for (const std::string& member : members) {
      EXPECT_OK(WriteFileAtomically(scratch / member, Split(member, '/').back(), 0755));
      argv.push_back(member);
    }
    return Must(RunChecked(argv, Patiently()));
  }

  void PublishKubelet() const {
    Put(kKubeletPath, "kubelet");
    Put(kKubeletPath + ".sha256", Sha256("kubelet"));
  }
  void PublishEtcdAs(const std::string& archive) const {
    Put(kEtcdFolder + kEtcdArchive, archive);
    Put(kEtcdFolder + "SHA256SUMS", Sha256("other") + "  etcd-v3.6.5-linux-amd64.tar.gz\n" + Sha256(archive) +
                                        "  " + kEtcdArchive + "\n");
  }
  void PublishEtcd() const {
    const std::string in = "etcd-v3.6.5-linux-arm64/";
    PublishEtcdAs(Archive({in + "README.md", in + "etcd", in + "etcdctl", "elsewhere/etcdutl"}));
  }
  void PublishTheRest() const {
    const std::string containerd =
        "github.com/containerd/containerd/releases/download/v2.2.7/"
        "containerd-static-2.2.7-linux-arm64.tar.gz";
    std::string archive = Archive({"bin/containerd", "bin/ctr"});
    Put(containerd, archive);
    Put(containerd + ".sha256sum",
        Sha256(archive) + " *releases/containerd-static-2.2.7-linux-arm64.tar.gz\r\n");
    const std::string cni =
        "github.com/containernetworking/plugins/releases/download/v1.9.1/cni-plugins-linux-arm64-v1.9.1.tgz";
    archive = Archive({"./bridge", "./dhcp"});
    Put(cni, archive);
    Put(cni + ".sha256", "\xef\xbb\xbf" + Sha256(archive) + "  cni-plugins-linux-arm64-v1.9.1.tgz\n");
    const std::string runc = "github.com/opencontainers/runc/releases/download/v1.4.3/";
    Put(runc + "runc.arm64", "runc");
    Put(runc + "runc.sha256sum",
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n" + Sha256("other") + "  runc.amd64\n" +
            Sha256("runc") +
            "  runc.arm64\n-----BEGIN PGP SIGNATURE-----\n\niQ==\n-----END PGP SIGNATURE-----\n");
    Put("dl.k8s.io/release/stable.txt", "v1.36.4\n");
  }

  static doc::Value Entry(const Artifact& artifact, const std::string& path) {
    return doc::Object({{"component", artifact.component},
                        {"version", artifact.version},
                        {"arch", artifact.arch},
                        {"name", artifact.name},
                        {"path", path},
                        {"sha256", Sha256(artifact.name)},
                        {"size", artifact.name.size()}});
  }
  void PutIndex(const doc::Value& entries) const {
    Put("index.json", doc::ToJson(doc::Object({{"format", 1}, {"artifacts", entries}})));
  }

  std::unique_ptr<ArtifactSource> Open(const std::string& location) const {
    return OpenArtifactSource(location, cache_.path());
  }
  std::unique_ptr<ArtifactSource> Mirror() const { return Open(mirror_.Url("/mirror")); }
  std::unique_ptr<ArtifactSource> Folder() const { return Open(folder_.path()); }

  static Result<std::string> PathOf(ArtifactSource& source, const Artifact& wanted) {
    TRY_ASSIGN(const Artifact described, source.Describe(wanted, Patiently()));
    return source.Fetch(described, Patiently());
  }
  static std::string ContentOf(ArtifactSource& source, const Artifact& wanted) {
    return Must(ReadFile(Must(PathOf(source, wanted))));
  }

  std::vector<std::string> Cached() const { return ListDirectory(cache_ / "downloads/sha256").ValueOr({}); }
  std::ptrdiff_t DownloadsOf(const std::string& path) const {
    return std::ranges::count(storage_.requests(), "/" + path, &net::HttpRequest::target);
  }

  Reply Serve(const std::string& target) const {
    if (down_) return {.status = 503};
    const Result<std::string> content = ReadFile(folder_.path().string() + target);
    if (!content.ok()) return {.status = missing_status_};
    if (!cut_short_) return {.body = *content};
    return {.raw = fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", content->size(),
                               content->substr(1)),
            .then = Reply::Then::kClose};
  }

  const testing::TempDir folder_;
  const testing::TempDir cache_;
  std::atomic<int> missing_status_ = 404;
  std::atomic<bool> cut_short_ = false;
  std::atomic<bool> down_ = false;
  const HttpServer storage_{[this](const net::HttpRequest& request) { return Serve(request.target); }};
  const HttpServer mirror_{[this](const net::HttpRequest& request) {
    return Reply{.status = 302, .headers = {{"Location", storage_.Url(request.target.substr(7))}}};
  }};
};

TEST(Upstream, IsTheSameLayoutOverHttps) {
  EXPECT_EQ(ArtifactSite("").Locate(Must(FindUpstream(kKubelet)).path), "https://" + kKubeletPath);
  EXPECT_TRUE(FindUpstream({"kubernetes", "../1", "amd64", "kubelet"}).Is(ErrorKind::kRefused));
  EXPECT_FALSE(FindChecksum("<html>Sign in</html>", "kubelet").ok());
  EXPECT_FALSE(FindChecksum(Sha256("") + "  not-kubelet", "kubelet").ok());
}

TEST_F(Artifacts, EveryComponentComesOutOfUpstreamsLayout) {
  PublishKubelet();
  PublishEtcd();
  PublishTheRest();
  missing_status_ = 403;
  for (const std::string& location : {mirror_.Url("/mirror/"), folder_.path().string()}) {
    const testing::TempDir cache;
    const auto source = OpenArtifactSource(location, cache.path());
    EXPECT_THAT(Must(source->Index(Patiently())), IsEmpty());
    EXPECT_EQ(Must(source->NewestKubernetes(Patiently())).ToString(), "1.36.4");
    for (const Artifact& wanted :
         {kKubelet, kEtcd, Artifact{"containerd", "2.2.7", "arm64", "ctr"},
          Artifact{"runc", "1.4.3", "arm64", "runc"}, Artifact{"cni-plugins", "1.9.1", "arm64", "bridge"}}) {
      EXPECT_EQ(ContentOf(*source, wanted), wanted.name);
    }
    EXPECT_FALSE(std::filesystem::exists(cache / ("downloads/sha256/" + Sha256("dhcp"))));
  }
}

TEST_F(Artifacts, WhatIsMissingIsNotFoundAndNamesTheSource) {
  PublishEtcd();
  for (const Artifact& wanted :
       {kKubelet, Named(kEtcd, "etcdutl"), Artifact{"slipway", "0.1.0", "arm64", "slipway"}}) {
    const auto described =
        Open("http://me:secret@" + mirror_.where().ToString() + "/mirror")->Describe(wanted, Patiently());
    EXPECT_TRUE(described.Is(ErrorKind::kNotFound));
    EXPECT_THAT(MessageOf(described), HasSubstr("from the mirror " + mirror_.Url("/mirror: ")));
    EXPECT_THAT(MessageOf(described), ::testing::Not(HasSubstr("secret")));
  }
  EXPECT_THAT(MessageOf(Open(folder_ / "typo")->Index(Patiently())),
              HasSubstr("there is no artifact folder"));
  EXPECT_THAT(MessageOf(Open("s3://bucket")->Index(Patiently())), HasSubstr("must start with http://"));
}

TEST_F(Artifacts, ASecondRunNeedsNoNetworkUnlessTheCacheIsDamaged) {
  PublishKubelet();
  PublishEtcd();
  const Artifact described = Must(Mirror()->Describe(kKubelet, Patiently()));
  EXPECT_EQ(DownloadsOf(kKubeletPath), 0) << "a checksum is enough to describe a bare program";
  const std::string kubelet = Must(PathOf(*Mirror(), kKubelet));
  const std::string etcd = Must(PathOf(*Mirror(), kEtcd));

  const int connections = mirror_.accepted();
  const auto again = Mirror();
  EXPECT_EQ(Must(again->Describe(kKubelet, Patiently())), described);
  for (const Artifact& wanted : {kKubelet, kEtcd, Named(kEtcd, "etcdctl")})
    EXPECT_EQ(ContentOf(*again, wanted), wanted.name);
  EXPECT_EQ(mirror_.accepted(), connections);

  ASSERT_OK(WriteFileAtomically(kubelet, "kubelot", 0755));
  ASSERT_OK(WriteFileAtomically(etcd, "", 0755));
  EXPECT_EQ(ContentOf(*again, kKubelet), "kubelet");
  EXPECT_EQ(ContentOf(*again, kEtcd), "etcd");
}

TEST_F(Artifacts, ThreadsShareOneDownload) {
  PublishKubelet();
  PublishEtcd();
  const auto source = Mirror();
  const std::vector<Artifact> wanted{kKubelet, kEtcd, Named(kEtcd, "etcdctl")};
  ForEachParallel(9, 9, [&](size_t i) { EXPECT_OK(PathOf(*source, wanted[i % 3])); });
  EXPECT_EQ(DownloadsOf(kKubeletPath), 1);
  EXPECT_EQ(DownloadsOf(kEtcdFolder + kEtcdArchive), 1);
}

TEST_F(Artifacts, ABadDownloadLeavesNothing) {
  PublishKubelet();
  PublishEtcd();
  const auto source = Mirror();
  const Artifact kubelet = Must(source->Describe(kKubelet, Patiently()));
  cut_short_ = true;
  EXPECT_THAT(MessageOf(source->Fetch(kubelet, Patiently())), HasSubstr("cut short"));
  cut_short_ = false;
  Put(kKubeletPath, "tampered");
  Put(kEtcdFolder + kEtcdArchive, Archive({"etcd-v3.6.5-linux-arm64/etcd"}));
  for (const Artifact& wanted : {kKubelet, kEtcd}) {
    EXPECT_THAT(MessageOf(PathOf(*source, wanted)), HasSubstr("does not match its checksum"));
    EXPECT_THAT(MessageOf(PathOf(*Folder(), wanted)), HasSubstr("does not match its checksum"));
  }
  EXPECT_THAT(Cached(), IsEmpty());

  PublishEtcdAs("not an archive");
  EXPECT_THAT(MessageOf(PathOf(*source, kEtcd)), HasSubstr("cannot unpack"));
}

TEST_F(Artifacts, AnIndexListsAndLocatesFiles) {
  Artifact older = kKubelet;
  older.version = "1.9.11";
  Put("files/kubelet", "kubelet");
  PutIndex(
      doc::Array({Entry(kKubelet, "files/kubelet"), Entry(older, "files/kubelet"), Entry(kEtcd, "etcd")}));
  EXPECT_EQ(Must(PathOf(*Folder(), kKubelet)), folder_ / "files/kubelet");
  EXPECT_THAT(Cached(), IsEmpty());
  for (const auto& source : {Folder(), Mirror()}) {
    EXPECT_EQ(Must(source->Index(Patiently())).size(), 3);
    EXPECT_EQ(Must(source->NewestKubernetes(Patiently())).ToString(), "1.34.3");
    EXPECT_EQ(ContentOf(*source, kKubelet), "kubelet");
    EXPECT_TRUE(PathOf(*source, kEtcd).Is(ErrorKind::kNotFound));
    EXPECT_THAT(MessageOf(source->Describe({"kubernetes", "1.35.0", "arm64", "kubelet"}, Patiently())),
                HasSubstr("its index lists only 1.34.3, 1.9.11"));
    Artifact other_build = kKubelet;
    other_build.sha256 = Sha256("another build");
    EXPECT_THAT(MessageOf(source->Fetch(other_build, Patiently())), HasSubstr("lists another build"));
  }
  Put("etcd", "more than the index says");
  EXPECT_THAT(MessageOf(PathOf(*Mirror(), kEtcd)), HasSubstr("larger than the 4 bytes expected"));
  EXPECT_THAT(MessageOf(PathOf(*Folder(), kEtcd)), HasSubstr("does not match its checksum"));
  down_ = true;
  EXPECT_EQ(ContentOf(*Mirror(), kKubelet), "kubelet");
}

TEST_F(Artifacts, TheLabsFilesAreUsedInPlaceUnread) {
  const Artifact image{"lab", "1", "amd64", "root.img"};
  PutIndex(doc::Array({Entry(image, "root.img")}));
  EXPECT_TRUE(PathOf(*Folder(), image).Is(ErrorKind::kNotFound));
  Put("root.img", "not what the digest says");
  EXPECT_EQ(Must(PathOf(*Folder(), image)), folder_ / "root.img");
}

TEST_F(Artifacts, ABadIndexIsRefusedWithItsFault) {
  const auto fault = [this](const char* key, const doc::Value& value) {
    doc::Value entry = Entry(kEtcd, "etcd");
    entry.Set(key, value);
    PutIndex(doc::Array({Entry(kKubelet, "kubelet"), entry}));
    return MessageOf(Folder()->Index(Patiently()));
  };
  EXPECT_EQ(
      fault("path", "a/../../etcd"),
      (folder_ / "index.json").string() + ": artifacts[1]: its path 'a/../../etcd' leads out of the folder");
  EXPECT_THAT(fault("path", "/etcd"), HasSubstr("leads out of the folder"));
  EXPECT_THAT(fault("sha256", "../etcd"), HasSubstr("64 lower-case hex digits"));
  EXPECT_THAT(fault("arch", {}), HasSubstr("it has no 'arch'"));
  EXPECT_THAT(fault("size", "4"), HasSubstr(".size"));
  PutIndex(doc::Array({Entry(kEtcd, "a"), Entry(kEtcd, "b")}));
  EXPECT_THAT(MessageOf(Folder()->Index(Patiently())), HasSubstr("listed twice"));
  Put("index.json", R"({"format": 2})");
  EXPECT_THAT(MessageOf(Folder()->Index(Patiently())), HasSubstr("needs a newer Slipway"));
}

}  // namespace
}  // namespace slipway::clients
