// The framing of DER, for keys and certificates. OpenSSL 3.0 searches all of its decoders for every key that
// it reads or writes, also inside a certificate, at about a millisecond each. So we do the framing, and leave
// it the mathematics.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace slipway::crypto::der {

using Tag = std::uint8_t;
inline constexpr Tag kBoolean = 0x01;
inline constexpr Tag kInteger = 0x02;
inline constexpr Tag kBitString = 0x03;
inline constexpr Tag kOctetString = 0x04;
inline constexpr Tag kNull = 0x05;
inline constexpr Tag kObjectId = 0x06;
inline constexpr Tag kUtf8String = 0x0c;
inline constexpr Tag kUtcTime = 0x17;
inline constexpr Tag kGeneralizedTime = 0x18;
inline constexpr Tag kSequence = 0x30;
inline constexpr Tag kSet = 0x31;
// "[number]" in place of a simple value's tag, and around a whole element.
constexpr Tag Implicit(int number) { return static_cast<Tag>(0x80 | number); }
constexpr Tag Explicit(int number) { return static_cast<Tag>(0xa0 | number); }

struct Element {
  Tag tag = 0;
  std::string_view content;
  std::string_view whole;  // With its tag and length.
};

// Walks the elements of one level. The first mistake clears `valid`, after which every reader that shares the
// flag gives empty elements and is at its end: so a caller reads on regardless, and looks at the flag once.
class Reader {
 public:
  Reader(std::string_view bytes, bool& valid) : rest_(bytes), valid_(&valid) {}

  bool AtEnd() const { return rest_.empty() || !*valid_; }
  bool NextIs(Tag tag) const { return !AtEnd() && static_cast<Tag>(rest_.front()) == tag; }
  Element Any();
  Element Take(Tag tag);
  Reader Enter(Tag tag) { return Within(Take(tag)); }
  Reader Within(const Element& element) const { return {element.content, *valid_}; }
  // A bit string of whole bytes.
  std::string_view TakeBytes();
  // OpenSSL's number for the identifier; 0 for one that it does not know.
  int TakeObjectId();
  // In Unix seconds.
  std::int64_t TakeTime();
  void Require(bool condition) { *valid_ = *valid_ && condition; }

 private:
  std::string_view rest_;
  bool* valid_;
};

std::string Wrap(Tag tag, std::string_view content);
inline std::string Sequence(std::string_view content) { return Wrap(kSequence, content); }
// From 0 to 127.
inline std::string SmallInteger(char number) { return Wrap(kInteger, {&number, 1}); }
inline std::string Bits(std::string_view bytes, char unused = 0) {
  return Wrap(kBitString, unused + std::string(bytes));
}
// From OpenSSL's number for it.
std::string ObjectId(int nid);
// nullopt outside the years 1950 to 9999.
std::optional<std::string> Time(std::int64_t unix_seconds);

}  // namespace slipway::crypto::der
