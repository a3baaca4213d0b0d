#include "crypto/der.h"

#include <fmt/core.h>
#include <openssl/objects.h>

#include <ctime>

#include "crypto/openssl.h"

namespace slipway::crypto::der {
namespace {

constexpr size_t kLongForm = 0x80;
// RFC 5280 spells the years 1950 to 2049 with two digits, and later ones with four.
constexpr int kFirstShortYear = 1950;
constexpr int kFirstLongYear = 2050;

}  // namespace

Element Reader::Any() {
  Require(rest_.size() >= 2);
  if (!*valid_) return {};
  size_t header = 2;
  size_t length = Bytes(rest_)[1];
  if (length >= kLongForm) {
    const size_t digits = length - kLongForm;
    Require(digits >= 1 && digits <= 4 && rest_.size() >= header + digits);
    if (!*valid_) return {};
    for (length = 0; header < 2 + digits; ++header) length = length << 8 | Bytes(rest_)[header];
  }
  Require(length <= rest_.size() - header);
  if (!*valid_) return {};
  const Element element{Bytes(rest_)[0], rest_.substr(header, length), rest_.substr(0, header + length)};
  rest_.remove_prefix(element.whole.size());
  return element;
}

Element Reader::Take(Tag tag) {
  Require(NextIs(tag));
  return Any();
}

std::string_view Reader::TakeBytes() {
  const std::string_view bits = Take(kBitString).content;
  Require(bits.starts_with('\0'));
  return *valid_ ? bits.substr(1) : std::string_view();
}

int Reader::TakeObjectId() {
  const std::string_view encoded = Take(kObjectId).whole;
  if (!*valid_) return NID_undef;
  return OBJ_obj2nid(DecodeDer<ASN1_OBJECT, ASN1_OBJECT_free>(d2i_ASN1_OBJECT, encoded).get());
}

std::int64_t Reader::TakeTime() {
  const std::string_view encoded = Any().whole;
  if (!*valid_) return 0;
  const auto time = DecodeDer<ASN1_TIME, ASN1_TIME_free>(d2i_ASN1_TIME, encoded);
  std::tm parts{};
  Require(time && ASN1_TIME_to_tm(time.get(), &parts) == 1);
  return timegm(&parts);
}

std::string Wrap(Tag tag, std::string_view content) {
  std::string length;
  for (size_t rest = content.size(); rest > 0 || length.empty(); rest >>= 8) {
    length.insert(length.begin(), static_cast<char>(rest & 0xff));
  }
  if (content.size() >= kLongForm)
    length.insert(length.begin(), static_cast<char>(kLongForm | length.size()));
  return (static_cast<char>(tag) + length).append(content);
}

std::string ObjectId(int nid) { return EncodeDer<ASN1_OBJECT>(i2d_ASN1_OBJECT, OBJ_nid2obj(nid)); }

std::optional<std::string> Time(std::int64_t unix_seconds) {
  const std::time_t seconds = unix_seconds;
  std::tm parts{};
  if (gmtime_r(&seconds, &parts) == nullptr || parts.tm_year > 9999 - 1900) return std::nullopt;
  const int year = parts.tm_year + 1900;
  if (year < kFirstShortYear) return std::nullopt;
  const std::string text = fmt::format("{}{:02}{:02}{:02}{:02}{:02}Z", year, parts.tm_mon + 1, parts.tm_mday,
                                       parts.tm_hour, parts.tm_min, parts.tm_sec);
  return year < kFirstLongYear ? Wrap(kUtcTime, text.substr(2)) : Wrap(kGeneralizedTime, text);
}

}  // namespace slipway::crypto::der
