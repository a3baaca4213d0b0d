#include "crypto/age.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "crypto/bech32.h"
#include "crypto/digest.h"
#include "support/testing.h"

namespace slipway::crypto {
namespace {

using ::testing::HasSubstr;
using testing::MessageOf;
using testing::Must;

constexpr size_t kChunk = 64 << 10;

std::string Encrypt(const std::vector<AgeRecipient>& recipients, std::string_view plain) {
  std::string sealed;
  AgeWriter writer = Must(AgeWriter::Start(recipients, [&](std::string_view piece) -> Status {
    sealed += piece;
    return {};
  }));
  EXPECT_OK(writer.Write(plain.substr(0, plain.size() / 3)));
  EXPECT_OK(writer.Write(plain.substr(plain.size() / 3)));
  EXPECT_OK(writer.Finish());
  return sealed;
}

Result<std::string> Decrypt(const AgeIdentity& identity, std::string_view sealed) {
  const auto source = [&](std::span<char> buffer) -> Result<size_t> {
    const size_t count = sealed.copy(buffer.data(), std::min<size_t>(buffer.size(), 5000));
    sealed.remove_prefix(count);
    return count;
  };
  TRY_ASSIGN(AgeReader reader, AgeReader::Open({identity}, source));
  for (std::string plain;;) {
    TRY_ASSIGN(const std::string_view piece, reader.Read());
    if (piece.empty()) return plain;
    plain += piece;
  }
}

std::string Stock(const std::vector<std::string>& command, std::string_view input = {}) {
  return Must(RunChecked(command, Context().WithTimeout(120s), input));
}

class Age : public ::testing::Test {
 protected:
  const AgeIdentity key = Must(AgeIdentity::Generate());
  const AgeIdentity other = Must(AgeIdentity::Generate());
};

TEST_F(Age, TheStockToolOpensOursAndWeOpenIts) {
  const testing::TempDir folder;
  ASSERT_OK(WriteFileAtomically(folder / "key", key.ToFile(), 0600));
  // The last has a chunk whose number takes two bytes.
  for (const size_t size : {size_t{0}, size_t{1}, kChunk - 1, kChunk, kChunk + 1, 2 * kChunk, 257 * kChunk}) {
    const std::string plain = RandomBytes(size);
    const std::string ours = Encrypt({other.recipient(), key.recipient()}, plain);
    EXPECT_TRUE(Stock({"age", "--decrypt", "-i", folder / "key"}, ours) == plain) << size;
    const std::string its =
        Stock({"age", "-r", other.recipient().ToString(), "-r", key.recipient().ToString()}, plain);
    EXPECT_TRUE(Must(Decrypt(key, its)) == plain) << size;
  }
}

TEST_F(Age, PassesOverRecipientsOfOtherKinds) {
  const testing::TempDir folder;
  Stock({"ssh-keygen", "-q", "-t", "rsa", "-b", "2048", "-N", "", "-f", folder / "id"});
  const std::string sealed =
      Stock({"age", "-R", folder / "id.pub", "-r", key.recipient().ToString()}, "text");
  EXPECT_EQ(Must(Decrypt(key, sealed)), "text");
}

TEST_F(Age, RefusesEveryTruncationAndEveryAlteredByte) {
  const std::string sealed = Encrypt({key.recipient(), other.recipient()}, "text");
  for (size_t i = 0; i < sealed.size(); ++i) {
    EXPECT_FALSE(Decrypt(key, sealed.substr(0, i)).ok()) << i;
    std::string altered = sealed;
    altered[i] ^= 1;
    EXPECT_FALSE(Decrypt(key, altered).ok()) << i;
  }
  EXPECT_FALSE(Decrypt(key, sealed + "\n").ok());
}

TEST_F(Age, RefusesChunksThatAreMissingOrOutOfOrder) {
  constexpr size_t kSealed = kChunk + 16;
  const std::string sealed = Encrypt({key.recipient()}, RandomBytes(3 * kChunk));
  const std::string head = sealed.substr(0, sealed.size() - 3 * kSealed);
  const auto chunk = [&](size_t index) { return sealed.substr(head.size() + index * kSealed, kSealed); };
  EXPECT_EQ(MessageOf(Decrypt(key, head + chunk(0) + chunk(1))),
            "it has been cut short or altered after 65536 bytes of content");
  EXPECT_EQ(MessageOf(Decrypt(key, head + chunk(1) + chunk(0) + chunk(2))),
            "it has been altered after 0 bytes of content");
  EXPECT_FALSE(Decrypt(key, sealed + chunk(2)).ok());
}

TEST_F(Age, NamesTheKeyThatDoesNotFit) {
  EXPECT_EQ(MessageOf(Decrypt(other, Encrypt({key.recipient()}, "text"))),
            "wrong key: it is not encrypted to " + other.recipient().ToString());
}

TEST_F(Age, ReadsAKeyFileAsPeopleSaveIt) {
  const std::string file = Stock({"age-keygen"});
  const std::string recipient(Trim(Stock({"age-keygen", "-y"}, file)));
  std::string wide = "\xFF\xFE";
  for (const char c : Join(Lines(file), "\r\n")) wide += {c, '\0'};
  for (const std::string& text :
       {file, wide, "\xEF\xBB\xBF" + file, Join(Lines(file), " \r\n\r\n"), Join(Lines(file), "\r")}) {
    EXPECT_EQ(Must(AgeIdentity::FromFile(text)).at(0).recipient(), Must(AgeRecipient::Parse(recipient)));
  }
  EXPECT_EQ(Must(AgeIdentity::FromFile(file + key.ToFile())).size(), 2);
}

TEST_F(Age, SaysWhatIsWrongWithAKeyWithoutShowingIt) {
  const std::string secret = Lines(key.ToFile()).at(1);
  const std::string open = key.recipient().ToString();
  EXPECT_EQ(MessageOf(AgeIdentity::FromFile("#\n" + secret.substr(0, 70))),
            "line 2: the key is mistyped or cut short");
  EXPECT_THAT(MessageOf(AgeIdentity::FromFile(open)), HasSubstr("this is a public key"));
  EXPECT_THAT(MessageOf(AgeIdentity::FromFile(Encrypt({other.recipient()}, secret))),
              HasSubstr("itself encrypted"));
  EXPECT_EQ(MessageOf(AgeIdentity::FromFile("# nothing\n")), "it holds no key");
  EXPECT_EQ(MessageOf(AgeRecipient::Parse(secret)),
            "this is a secret key\nhint: `age-keygen -y` prints its public one");
  EXPECT_EQ(MessageOf(AgeRecipient::Parse(open.substr(0, 60))), "the key is mistyped or cut short");
  EXPECT_THAT(MessageOf(AgeRecipient::Parse(ToBech32("age1yubikey", RandomBytes(33)))),
              HasSubstr("not an X25519 key"));
  EXPECT_THAT(MessageOf(AgeRecipient::Parse(ToBech32("age", std::string(32, '\0')))),
              HasSubstr("nothing secret"));
}

RC_GTEST_PROP(Bech32, ReadsWhatItWritesAndNoticesAWrongCharacter, (const std::string& bytes)) {
  std::string text = ToBech32("age", bytes);
  RC_ASSERT(FromBech32("age", text) == std::optional(bytes));
  char& wrong = text[*rc::gen::inRange<size_t>(0, text.size())];
  wrong = static_cast<char>(wrong ^ *rc::gen::inRange(1, 32));
  RC_ASSERT(!FromBech32("age", text));
}

}  // namespace
}  // namespace slipway::crypto
