#include "crypto/age.h"

#include "base/text.h"
#include "crypto/cipher.h"
#include "crypto/digest.h"

namespace slipway::crypto {
namespace {

constexpr std::string_view kVersionLine = "age-encryption.org/v1\n";
constexpr std::string_view kWrapPurpose = "age-encryption.org/v1/X25519";
constexpr std::string_view kEndMark = "---";
constexpr size_t kFileKeySize = 16;
constexpr size_t kSaltSize = 16;
constexpr size_t kShareSize = 32;
constexpr size_t kChunkSize = 64 << 10;
constexpr size_t kLongestHeader = 64 << 10;
constexpr size_t kFullLine = 64;

std::string Unpadded(std::string_view bytes) {
  const std::string text = Base64(bytes);
  return text.substr(0, text.find('='));
}

// Empty unless Unpadded would give this text.
std::string DecodeUnpadded(const std::string& text) {
  const std::string bytes = DecodeBase64(text + std::string(-text.size() % 4, '=')).value_or("");
  return Unpadded(bytes) == text ? bytes : "";
}

std::string ChunkNonce(std::uint64_t index, bool last) {
  std::string nonce(kNonceSize, '\0');
  nonce.back() = last ? '\1' : '\0';
  for (size_t at = kNonceSize - 2; index != 0; index >>= 8) nonce[at--] = static_cast<char>(index & 0xff);
  return nonce;
}

// The file's key, encrypted to one recipient.
struct WrappedKey {
  std::string share;
  std::string body;
};

struct Header {
  std::vector<WrappedKey> keys;
  std::string_view covered;  // By the code.
  std::string code;
  size_t size = 0;
};

Result<std::string> WrappingKey(const AgeIdentity& own, std::string_view other, const std::string& share,
                                const AgeRecipient& recipient) {
  TRY_ASSIGN(const std::string secret, own.SecretWith(other));
  return DeriveKey(secret, share + recipient.bytes(), kWrapPurpose);
}

Result<std::string> HeaderCode(std::string_view file_key, std::string_view covered) {
  TRY_ASSIGN(const std::string key, DeriveKey(file_key, "", "header"));
  return HmacSha256(key, covered);
}

Result<Header> ParseHeader(std::string_view start) {
  if (start.empty()) return Refused("it is empty");
  if (start.starts_with("-----BEGIN AGE")) return Refused("it is in age's ASCII armor, and must be binary");
  if (!start.starts_with(kVersionLine)) return Refused("it is not in the format of age, version 1");
  const Error damaged = Refused("its header is damaged or cut short");
  const size_t mark = start.find("\n--- ");
  const size_t end = mark == std::string_view::npos ? mark : start.find('\n', mark + 1);
  if (end == std::string_view::npos || mark < kVersionLine.size()) return damaged;

  Header header{.covered = start.substr(0, mark + 1 + kEndMark.size()), .size = end + 1};
  const size_t code = header.covered.size() + 1;
  header.code = DecodeUnpadded(std::string(start.substr(code, end - code)));
  const auto lines = Split(start.substr(kVersionLine.size(), mark - kVersionLine.size()), '\n');
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const std::vector<std::string> words = Split(*line, ' ');
    std::string body;
    do {
      ++line;
      if (line == lines.end() || line->size() > kFullLine) return damaged;
      body += *line;
    } while (line->size() == kFullLine);
    if (words.size() < 2 || words[0] != "->") return damaged;
    if (words[1] != "X25519") continue;
    header.keys.push_back({DecodeUnpadded(words.back()), DecodeUnpadded(body)});
    if (words.size() != 3 || header.keys.back().share.size() != kShareSize ||
        header.keys.back().body.size() != kFileKeySize + kTagSize) {
      return damaged;
    }
  }
  return header;
}

Result<std::string> FindFileKey(const Header& header, const std::vector<AgeIdentity>& identities) {
  std::vector<std::string> tried;
  for (const AgeIdentity& identity : identities) {
    for (const WrappedKey& wrapped : header.keys) {
      TRY_ASSIGN(const std::string key,
                 WrappingKey(identity, wrapped.share, wrapped.share, identity.recipient())
                     .Within("its header is damaged"));
      if (auto file_key = Unseal(key, ChunkNonce(0, false), wrapped.body); file_key.ok()) return file_key;
    }
    tried.push_back(identity.recipient().ToString());
  }
  return Refused("wrong key: it is not encrypted to {}", Join(tried, " or "));
}

}  // namespace

Result<AgeWriter> AgeWriter::Start(const std::vector<AgeRecipient>& recipients, Sink sink) {
  if (recipients.empty() || recipients.size() > kMaxAgeRecipients)
    return Refused("it takes from 1 to {} recipients", kMaxAgeRecipients);
  const std::string file_key = RandomBytes(kFileKeySize);
  std::string header(kVersionLine);
  for (const AgeRecipient& recipient : recipients) {
    TRY_ASSIGN(const AgeIdentity once, AgeIdentity::Generate());
    const std::string& share = once.recipient().bytes();
    TRY_ASSIGN(const std::string key, WrappingKey(once, recipient.bytes(), share, recipient));
    TRY_ASSIGN(const std::string body, Seal(key, ChunkNonce(0, false), file_key));
    header += fmt::format("-> X25519 {}\n{}\n", Unpadded(share), Unpadded(body));
  }
  header += kEndMark;
  TRY_ASSIGN(const std::string code, HeaderCode(file_key, header));
  const std::string salt = RandomBytes(kSaltSize);
  TRY_ASSIGN(std::string key, DeriveKey(file_key, salt, "payload"));
  TRY(sink(header + " " + Unpadded(code) + "\n" + salt));
  return AgeWriter(std::move(key), std::move(sink));
}

Status AgeWriter::WriteChunk(bool last) {
  TRY_ASSIGN(const std::string sealed, Seal(key_, ChunkNonce(chunks_++, last), chunk_));
  chunk_.clear();
  return sink_(sealed);
}

Status AgeWriter::Write(std::string_view plain) {
  while (!plain.empty()) {
    // A full chunk waits for the next byte, since the last one may be full but not empty.
    if (chunk_.size() == kChunkSize) TRY(WriteChunk(false));
    const std::string_view piece = plain.substr(0, kChunkSize - chunk_.size());
    chunk_ += piece;
    plain.remove_prefix(piece.size());
  }
  return {};
}

Status AgeWriter::Finish() { return WriteChunk(true); }

Status AgeReader::Buffer(size_t count) {
  size_t held = sealed_.size();
  sealed_.resize(std::max(held, count));
  Result<size_t> read = size_t{1};
  while (held < count && read.ok() && *read > 0) {
    read = source_(std::span(sealed_).subspan(held));
    if (read.ok()) held += *read;
  }
  sealed_.resize(held);
  return read.ok() ? Status() : read.error();
}

Result<AgeReader> AgeReader::Open(const std::vector<AgeIdentity>& identities, Source source) {
  AgeReader reader(std::move(source));
  TRY(reader.Buffer(kLongestHeader + kSaltSize));
  const std::string_view start = reader.sealed_;
  TRY_ASSIGN(const Header header, ParseHeader(start.substr(0, kLongestHeader)));
  TRY_ASSIGN(const std::string file_key, FindFileKey(header, identities));
  TRY_ASSIGN(const std::string code, HeaderCode(file_key, header.covered));
  if (!SameSecret(code, header.code)) return Refused("its header has been altered");
  if (start.size() < header.size + kSaltSize) return Refused("it is cut short");
  TRY_ASSIGN(reader.key_, DeriveKey(file_key, start.substr(header.size, kSaltSize), "payload"));
  reader.sealed_.erase(0, header.size + kSaltSize);
  return reader;
}

Result<std::string_view> AgeReader::Read() {
  if (ended_) return std::string_view();
  constexpr size_t kSealedSize = kChunkSize + kTagSize;
  TRY(Buffer(kSealedSize + 1));
  const bool last = sealed_.size() <= kSealedSize;
  auto plain = Unseal(key_, ChunkNonce(chunks_, last), std::string_view(sealed_).substr(0, kSealedSize));
  if (!plain.ok() || (plain->empty() && chunks_ > 0)) {
    return Refused("it has been {} after {} bytes of content", last ? "cut short or altered" : "altered",
                   chunks_ * kChunkSize);
  }
  plain_ = std::move(*plain);
  sealed_.erase(0, kSealedSize);
  ++chunks_;
  ended_ = last;
  return std::string_view(plain_);
}

}  // namespace slipway::crypto
