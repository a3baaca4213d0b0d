// The pure parts of base: text, units, addresses and results.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cerrno>
#include <limits>
#include <memory>

#include "base/address.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utf8.h"
#include "support/testing.h"

namespace slipway {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::MessageOf;
using testing::Must;

IpAddress Address(std::string_view text) { return Must(IpAddress::Parse(text)); }
IpRange Range(std::string_view text) { return Must(IpRange::Parse(text)); }

// rc::gen::inRange gives only small numbers in the first runs.
int Between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

IpAddress AnyAddress() {
  std::string bytes(*rc::gen::element(4, 16), '\0');
  for (char& byte : bytes) byte = static_cast<char>(Between(0, 1) == 0 ? 0 : Between(0, 254));
  return *IpAddress::FromBytes(bytes);
}

TEST(Text, SplitsAndTrims) {
  EXPECT_EQ(Trim(" \t a b\r\n"), "a b");
  EXPECT_EQ(Trim(" \n"), "");
  EXPECT_EQ(Lower("AZaz@[\xc3\x84"), "azaz@[\xc3\x84");
  EXPECT_THAT(Split("a,,b,", ','), ElementsAre("a", "", "b", ""));
  EXPECT_THAT(Words("  a \t b\n"), ElementsAre("a", "b"));
  EXPECT_THAT(Lines("a\r\n\nb\n"), ElementsAre("a", "", "b"));
  EXPECT_THAT(Lines(""), IsEmpty());
  EXPECT_EQ(Counted(1, "host") + ", " + Counted(0, "pool"), "1 host, 0 pools");
}

RC_GTEST_PROP(Text, JoinUndoesSplit, (const std::string& text)) {
  RC_ASSERT(Join(Split(text, 'a'), "a") == text);
}

TEST(Text, ParseIntegerTakesOnlyWholeDecimalNumbers) {
  EXPECT_EQ(ParseInteger("-9223372036854775808"), std::numeric_limits<std::int64_t>::min());
  for (const char* text : {"", "-", "+1", " 1", "1 ", "1.0", "0x1", "9223372036854775808"}) {
    EXPECT_EQ(ParseInteger(text), std::nullopt) << text;
  }
}

TEST(Text, EncodesAsRfc4648Does) {
  EXPECT_EQ(Hex(std::string("\0\x0f\xff", 3)), "000fff");
  EXPECT_EQ(Base64("f") + Base64("fo") + Base64("foobar"), "Zg==Zm8=Zm9vYmFy");
  for (const char* text : {"Zg", "Z===", "====", "Zg=a", "Zm9\n"})
    EXPECT_EQ(DecodeBase64(text), std::nullopt) << text;
}

RC_GTEST_PROP(Text, Base64RoundTrips, (const std::string& bytes)) {
  RC_ASSERT(DecodeBase64(Base64(bytes)).value() == bytes);
}

TEST(Text, PrintableDisarmsTerminalControls) {
  EXPECT_EQ(Printable("a\x1b[2J\r\x7f\xc2\x9b\t\n\xc3\xa9"), "a\\x1b[2J\\x0d\\x7f\\x9b\t\n\xc3\xa9");
}

TEST(Utf8, RoundTripsEveryCharacter) {
  for (char32_t c = 0; c <= 0x10ffff; ++c) {
    std::string text;
    AppendUtf8(text, c);
    std::string_view rest = text;
    const bool surrogate = c >= 0xd800 && c <= 0xdfff;
    if (TakeUtf8(rest) != (surrogate ? std::nullopt : std::optional(c)) || rest.empty() == surrogate) {
      FAIL() << static_cast<unsigned>(c);
    }
  }
}

TEST(Utf8, TakesOneByteOfWhatIsMalformed) {
  for (const std::string_view text :
       {"\x80", "\xc0\x80", "\xe2\x82", "\xe2(\xa1", "\xf4\x90\x80\x80", "\xff"}) {
    std::string_view rest = text;
    EXPECT_EQ(TakeUtf8(rest), std::nullopt);
    EXPECT_EQ(rest.size(), text.size() - 1);
  }
}

TEST(Units, ReadsDurations) {
  EXPECT_EQ(Must(ParseDuration("1h30m")), 90min);
  EXPECT_EQ(Must(ParseDuration("1.5s")), 1500ms);
  EXPECT_EQ(Must(ParseDuration("0")), 0ms);
  EXPECT_EQ(FormatDuration(0ms) + " " + FormatDuration(3602500ms), "0s 1h2s500ms");
  for (const char* text : {"", "5", "s", "-1s", "1d", "1 s", "0.5ms", "1..2s", "99999999999999999999h"}) {
    EXPECT_FALSE(ParseDuration(text).ok()) << text;
  }
  EXPECT_EQ(MessageOf(ParseDuration("1752000h1ms")), "'1752000h1ms' is longer than 200 years");
}

RC_GTEST_PROP(Units, DurationsRoundTrip, (std::uint32_t count)) {
  RC_ASSERT(Must(ParseDuration(FormatDuration(Duration(count)))).count() == count);
}

TEST(Units, ReadsBytes) {
  EXPECT_EQ(Must(ParseBytes("4Gi")), 4LL << 30);
  EXPECT_EQ(Must(ParseBytes("1.5G")), 1500000000);
  EXPECT_EQ(Must(ParseBytes("1024")), 1024);
  for (const char* text : {"", "Gi", "4GB", "4gi", "-1", "1.5", "1Gi1Mi", "9000000Ti"}) {
    EXPECT_FALSE(ParseBytes(text).ok()) << text;
  }
  EXPECT_EQ(DescribeBytes(1023) + ", " + DescribeBytes(3LL << 29), "1023 B, 1.5 GiB");
}

TEST(Units, ReadsAndOrdersVersions) {
  EXPECT_EQ(Must(Version::Parse("v1.34.3")).ToString(), "1.34.3");
  EXPECT_LT(Must(Version::Parse("1.9.10")), Must(Version::Parse("1.10.0")));
  for (const char* text :
       {"", "1.34", "1.34.3.1", "1.034.3", "1.34.3-rc.1", "1.-1.0", "vv1.2.3", "1.2.4294967296"}) {
    EXPECT_FALSE(Version::Parse(text).ok()) << text;
  }
}

TEST(Units, FormatsTimeInUtc) { EXPECT_EQ(FormatTime(4107542399), "2100-02-28T23:59:59Z"); }

TEST(IpAddress, IsStrictAndCanonical) {
  EXPECT_EQ(Address("2001:DB8:0::0011").ToString(), "2001:db8::11");
  for (const char* text :
       {"", "10.0.0", "10.0.0.256", "10.0.0.01", "[::1]", "fe80::1%eth0", "::ffff:10.0.0.1"}) {
    EXPECT_FALSE(IpAddress::Parse(text).ok()) << text;
  }
  EXPECT_FALSE(IpAddress::Parse(std::string_view("10.0.0.1\0x", 10)).ok());
}

TEST(IpAddress, KnowsTheSpecialAddresses) {
  const auto kinds = [](std::string_view text) {
    const IpAddress a = Address(text);
    return fmt::format("{:d}{:d}{:d}{:d}", a.IsLoopback(), a.IsLinkLocal(), a.IsMulticast(),
                       a.IsUnspecified());
  };
  for (const char* text : {"127.255.0.1", "::1"}) EXPECT_EQ(kinds(text), "1000");
  for (const char* text : {"169.254.1.1", "febf::1"}) EXPECT_EQ(kinds(text), "0100");
  for (const char* text : {"239.0.0.1", "ff02::1"}) EXPECT_EQ(kinds(text), "0010");
  for (const char* text : {"0.0.0.0", "::"}) EXPECT_EQ(kinds(text), "0001");
  for (const char* text : {"128.0.0.1", "240.0.0.1", "fec0::1", "::7f00:1"}) EXPECT_EQ(kinds(text), "0000");
}

RC_GTEST_PROP(IpAddress, RoundTripsAsTextAndBytes, ()) {
  const IpAddress address = AnyAddress();
  RC_ASSERT(Address(address.ToString()) == address);
  RC_ASSERT(*IpAddress::FromBytes(address.Bytes()) == address);
}

TEST(IpRange, NamesTheRangeThatWasMeant) {
  EXPECT_EQ(MessageOf(IpRange::Parse("10.0.0.1/8")),
            "'10.0.0.1/8' does not start at the first address of its range, 10.0.0.0/8");
  for (const char* text : {"10.0.0.0", "10.0.0.0/33", "10.0.0.0/08", "10.0.0.0/-0", "::/129", "/8"}) {
    EXPECT_FALSE(IpRange::Parse(text).ok()) << text;
  }
}

TEST(IpRange, DoesNotOverflowAtTheExtremes) {
  EXPECT_EQ(Range("::/0").CountBlocks(128), std::numeric_limits<std::uint64_t>::max());
  EXPECT_EQ(Range("::/0").Block(1, 1), Range("8000::/1"));
  EXPECT_EQ(Range("::/0").Block(0, 0), Range("::/0"));
  EXPECT_EQ(Range("0.0.0.0/0").At(0xffffffff), Address("255.255.255.255"));
  EXPECT_EQ(Range("0.0.0.0/0").At(0x100000000), std::nullopt);
  EXPECT_EQ(Range("10.0.0.0/24").CountBlocks(16), 0);
  EXPECT_FALSE(Range("::/0").Overlaps(Range("0.0.0.0/0")));
}

RC_GTEST_PROP(IpRange, BlocksLieInsideAndApart, ()) {
  const IpAddress address = AnyAddress();
  const IpRange range = IpRange::Around(address, Between(0, address.bits() - 1));
  RC_ASSERT(range.Contains(address));
  RC_ASSERT(Range(range.ToString()) == range);

  const int prefix = Between(range.prefix() + 1, address.bits());
  const std::uint64_t index = *rc::gen::arbitrary<std::uint64_t>() % (range.CountBlocks(prefix) - 1);
  const IpRange block = range.Block(prefix, index).value();
  const IpRange next = range.Block(prefix, index + 1).value();
  RC_ASSERT(range.Contains(block.first()) && range.Contains(next.first()));
  RC_ASSERT(block.Overlaps(range) && !block.Overlaps(next));
  RC_ASSERT(!range.Block(prefix, range.CountBlocks(prefix)));
}

TEST(HostPort, PutsBracketsOnlyWhereAPortFollows) {
  EXPECT_EQ(Must(HostPort::Parse("[2001:db8::1]:443")), (HostPort{"2001:db8::1", 443}));
  EXPECT_EQ(Must(HostPort::Parse("2001:db8::1", 6443)).Url(), "https://[2001:db8::1]:6443");
  EXPECT_EQ(Must(HostPort::Parse("api", 6443)).Url("http"), "http://api:6443");
  for (const char* text :
       {"api", ":1", "api:", "api:0", "api:65536", "[::1", "[::1]1", "[10.0.0.1]:1", "a:b:1"}) {
    EXPECT_FALSE(HostPort::Parse(text).ok()) << text;
  }
}

RC_GTEST_PROP(HostPort, RoundTrips, ()) {
  const HostPort endpoint{AnyAddress().ToString(), Between(1, 65535)};
  RC_ASSERT(Must(HostPort::Parse(endpoint.ToString())) == endpoint);
}

TEST(Result, TryPassesOnTheFirstErrorWithItsKind) {
  const auto add = [](Result<std::unique_ptr<int>> number, const Status& status) -> Result<int> {
    TRY_ASSIGN(const auto held, std::move(number).Within("reading"));
    TRY(status);
    return *held + 1;
  };
  EXPECT_EQ(Must(add(std::make_unique<int>(1), {})), 2);
  EXPECT_EQ(MessageOf(add(NotFound("no {}", "number"), Refused("no"))), "reading: no number");
  EXPECT_TRUE(add(std::make_unique<int>(1), OutcomeUnknown("lost")).Is(ErrorKind::kOutcomeUnknown));
  EXPECT_EQ(add(Unavailable("down"), {}).ValueOr(7), 7);
}

TEST(Result, SystemErrorsSayWhatACallerMayConclude) {
  EXPECT_EQ(SystemError("open", ENOENT).kind, ErrorKind::kNotFound);
  EXPECT_EQ(SystemError("dial", ECONNREFUSED).kind, ErrorKind::kUnavailable);
  EXPECT_EQ(SystemError("open", EACCES).message, "open: Permission denied");
  EXPECT_EQ(ErrorKindNamed(Name(ErrorKind::kOutcomeUnknown)), ErrorKind::kOutcomeUnknown);
  EXPECT_EQ(ErrorKindNamed("new-kind"), ErrorKind::kRefused);
}

}  // namespace
}  // namespace slipway
