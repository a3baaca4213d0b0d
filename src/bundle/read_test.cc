#include "bundle/read.h"

#include <gmock/gmock.h>

#include <fstream>

#include "backup/tar_writer.h"
#include "base/files.h"
#include "bundle/source.h"
#include "bundle/write.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "support/testing.h"

namespace slipway::bundle {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;
using Members = std::vector<std::pair<std::string, std::string>>;

Item Program(const std::string& name, const std::string& content) {
  return {{"etcd", "3.6.0", "amd64", name, crypto::Sha256(content), std::ssize(content)},
          [content](const backup::Sink& sink) { return sink(content); }};
}

std::string Tar(const Members& members,
                backup::TarWriter::Compression compression = backup::TarWriter::kPlain) {
  std::string bytes;
  backup::TarWriter tar(
      [&](std::string_view piece) {
        bytes += piece;
        return Status();
      },
      0);
  EXPECT_OK(tar.Start(compression));
  for (const auto& [name, text] : members) EXPECT_OK(tar.Add(backup::Content::OfText(name, text), Context()));
  EXPECT_OK(tar.Finish());
  return bytes;
}

class Bundle : public ::testing::Test {
 protected:
  std::string Written(const std::vector<Item>& items) {
    Must(WriteBundle(path_, items, Context()));
    return Must(ReadFile(path_));
  }
  std::string Verdict(const std::string& bytes) {
    std::ofstream(path_, std::ios::binary) << bytes;
    return MessageOf(Reader::Verify(path_, Context()));
  }
  static std::string With(const doc::Value& manifest, Members members) {
    const std::string text = doc::ToJson(manifest);
    members.insert(members.begin(), {{kManifestName, text}, {kChecksumName, ChecksumText(text)}});
    return Tar(members);
  }

  testing::TempDir folder_;
  const std::string path_ = folder_ / "site.tar";
  const Item etcd_ = Program("etcd", "the server");
  const Item etcdctl_ = Program("etcdctl", "the client");
  const std::string name_ = "programs/amd64/etcd/3.6.0/etcd";
  doc::Value manifest_ = Must(doc::ParseJson(ManifestText({etcd_.artifact})));
};

TEST_F(Bundle, HasTheSameBytesInAnyOrder) {
  EXPECT_EQ(Written({etcd_, etcdctl_}), Written({etcdctl_, etcd_}));
}

TEST_F(Bundle, LeavesTheOldFileWhenWritingFails) {
  const std::string before = Written({etcd_});
  EXPECT_THAT(MessageOf(WriteBundle(path_, {{etcd_.artifact, etcdctl_.write}}, Context())),
              HasSubstr("changed while"));
  EXPECT_THAT(MessageOf(WriteBundle(path_, {Program("..", "x")}, Context())), HasSubstr("unsafe name"));
  EXPECT_EQ(Must(ReadFile(path_)), before);
  EXPECT_EQ(Must(ListDirectory(folder_.path())).size(), 1);
}

TEST_F(Bundle, StandsInForTheSource) {
  const Item long_named = Program(std::string(120, 'n'), std::string(700000, 'x'));
  Written({etcd_, long_named, etcdctl_});
  const auto source = Must(OpenBundle(path_, folder_ / "cache", Context()));
  for (const Item& item : {etcd_, etcdctl_, long_named}) {
    EXPECT_EQ(Must(source->Describe({"etcd", "3.6.0", "amd64", item.artifact.name}, Context())),
              item.artifact);
    EXPECT_EQ(Must(crypto::Sha256OfFile(Must(source->Fetch(item.artifact, Context())))),
              item.artifact.sha256);
  }
  EXPECT_THAT(MessageOf(source->Describe({"etcd", "3.6.1", "amd64", "etcd"}, Context())),
              HasSubstr("site.tar lacks etcd of etcd 3.6.1 for amd64: its index lists only 3.6.0"));
}

TEST_F(Bundle, GivesOutNothingThatChangedAfterItWasVerified) {
  std::string bytes = Written({etcd_});
  const auto source = Must(OpenBundle(path_, folder_ / "cache", Context()));
  bytes[bytes.find("the server")] = 'T';
  EXPECT_THAT(Verdict(bytes), HasSubstr(name_ + " is damaged: its SHA-256"));
  EXPECT_THAT(MessageOf(source->Fetch(etcd_.artifact, Context())), HasSubstr("does not match its checksum"));
}

TEST_F(Bundle, IsRefusedWhereverItIsCut) {
  const std::string bytes = Written({etcd_, etcdctl_});
  const size_t end = bytes.find("the client") + 3 * 512;
  for (size_t size = 0; size < end; size += 64)
    EXPECT_THAT(Verdict(bytes.substr(0, size)), HasSubstr(size < 1024 ? "not one that" : "cut short"))
        << size;
}

TEST_F(Bundle, IsRefusedWhicheverByteIsAltered) {
  const std::string bytes = Written({etcd_, etcdctl_});
  for (size_t at = 0; at < bytes.size(); ++at) {
    // Padding means nothing, and neither does the space that ends a header's checksum.
    if (bytes[at] == '\0' || (at % 512 == 155 && bytes[at] == ' ')) continue;
    std::string altered = bytes;
    altered[at] ^= 1;
    EXPECT_NE(Verdict(altered), "(succeeded)") << at;
  }
  EXPECT_THAT(Verdict(bytes + "more"), HasSubstr("something follows the end"));
}

// A GNU header's second size, which is meant for sparse files.
std::string WithRealSize(std::string tar, size_t header, std::string_view field) {
  tar.replace(header + 483, field.size(), field);
  tar.replace(header + 148, 8, 8, ' ');
  unsigned sum = 0;
  for (const unsigned char byte : tar.substr(header, 512)) sum += byte;
  return tar.replace(header + 148, 7, fmt::format("{:06o}{}", sum, '\0'));
}

TEST_F(Bundle, IsRefusedIfAHeadersSizesDisagree) {
  const std::string negative(12, '\xff');
  const std::string bytes = With(manifest_, {{name_, "the server" + std::string(600, 'x')}});
  EXPECT_THAT(Verdict(WithRealSize(bytes, 0, negative)), HasSubstr("not one that `slipway bundle` made"));
  const size_t header = bytes.rfind(name_);
  EXPECT_EQ(Verdict(WithRealSize(bytes, header, negative)),
            fmt::format("the tar header at byte {} is damaged", header));
  EXPECT_EQ(Verdict(WithRealSize(bytes, header, "00000000012")),
            fmt::format("the tar header at byte {} is damaged", header + 1024));
}

TEST_F(Bundle, IsRefusedIfItIsSomethingElse) {
  for (const std::string& other :
       {std::string(5000, 'x'), std::string(5000, '\0'), Tar({{"index.json", "{}"}}),
        Tar({{kManifestName, "{}"}}, backup::TarWriter::kGzip)}) {
    EXPECT_THAT(Verdict(other), HasSubstr("not one that `slipway bundle` made"));
  }
  EXPECT_THAT(MessageOf(Reader::Verify(folder_.path(), Context())), HasSubstr("not a regular file"));
  EXPECT_TRUE(Reader::Verify(folder_ / "none", Context()).Is(ErrorKind::kNotFound));
}

TEST_F(Bundle, IsRefusedIfItsFormatIsNewer) {
  manifest_.Set("format", 2);
  EXPECT_THAT(Verdict(With(manifest_, {})), HasSubstr("its format is 2, which needs a newer Slipway"));
  EXPECT_THAT(Verdict(Tar({{kManifestName, doc::ToJson(manifest_)}})), HasSubstr("needs a newer Slipway"));
}

TEST_F(Bundle, IsRefusedUnlessItsMembersAreThoseListed) {
  const std::pair<std::string, std::string> good{name_, "the server"};
  EXPECT_THAT(Verdict(With(manifest_, {})), HasSubstr("it lacks " + name_));
  EXPECT_THAT(Verdict(With(manifest_, {good, good})), HasSubstr("twice"));
  EXPECT_THAT(Verdict(With(manifest_, {good, {"extra", ""}})), HasSubstr("does not list extra"));
  EXPECT_THAT(Verdict(With(manifest_, {{name_, "short"}})), HasSubstr("it has 5 bytes, not 10"));
  for (const char* unsafe : {"../x", "/etc/x", "a/../../x", "a//b", "a\\b", "a\x1b"})
    EXPECT_THAT(Verdict(With(manifest_, {good, {unsafe, ""}})), HasSubstr("unsafe name")) << unsafe;

  // A symbolic link is of type '2', not '0'. The other change keeps the header's checksum right.
  std::string linked = With(manifest_, {good, {"link", ""}});
  const size_t header = linked.rfind("link");
  linked[header + 156] += 2;
  linked[header] -= 3;
  linked[header + 157] += 1;
  EXPECT_THAT(Verdict(linked), HasSubstr("is not a plain file"));

  manifest_.Member("members").Member(name_).Set("size", 11);
  EXPECT_THAT(Verdict(With(manifest_, {good})), HasSubstr("disagree about " + name_));
}

TEST_F(Bundle, VerifiesAndPassesOverContentOfAnotherKind) {
  manifest_.Set("charts", doc::Array({"charts/a.tgz"}));
  manifest_.Member("members").Set("charts/a.tgz",
                                  doc::Object({{"size", 1}, {"sha256", crypto::Sha256("a")}}));
  EXPECT_EQ(Verdict(With(manifest_, {{name_, "the server"}, {"charts/a.tgz", "a"}})), "(succeeded)");
  EXPECT_THAT(Verdict(With(manifest_, {{name_, "the server"}, {"charts/a.tgz", "b"}})), HasSubstr("damaged"));
}

}  // namespace
}  // namespace slipway::bundle
