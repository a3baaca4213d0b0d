#include "spec/items.h"

#include <limits>

#include "base/diagnostic.h"
#include "base/text.h"
#include "doc/json.h"
#include "spec/rules.h"
#include "spec/suggest.h"

namespace slipway::spec {
namespace {

using Item = Type::Item;

Problem NotA(std::string_view text, std::string_view what, std::string hint) {
  return {fmt::format("{} is not {}", Quoted(text), what), std::move(hint)};
}

Reading ReadBool(std::string_view text) {
  const std::string word = Lower(text);
  if (word == "true" || word == "yes") return doc::Value(true);
  if (word == "false" || word == "no") return doc::Value(false);
  return NotA(text, "true or false", "write true or false");
}

Reading ReadInteger(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) {
    return NotA(text, "a whole number", "write only digits");
  }
  if (digits.size() > 1 && digits.front() == '0') {
    return Problem{fmt::format("{} could be octal or decimal", Quoted(text)), "leave out the leading zero"};
  }
  // A number too large to hold is still out of bounds.
  const std::int64_t size = ParseInteger(digits).value_or(std::numeric_limits<std::int64_t>::max());
  return doc::Value(text.starts_with('-') ? -size : size);
}

Reading ReadVersion(std::string_view text) {
  if (const auto version = Version::Parse(text); version.ok()) return doc::Value(version->ToString());
  if (const auto padded = Version::Parse(std::string(text) + ".0"); padded.ok()) {
    return Problem{fmt::format("{} has no patch number", Quoted(text)),
                   fmt::format("give all three numbers, as in {}", padded->ToString())};
  }
  return NotA(text, "a version of three numbers", "");
}

Reading ReadAddress(std::string_view text) {
  if (const auto address = IpAddress::Parse(text); address.ok()) return doc::Value(address->ToString());
  std::string hint = "write it as in 192.0.2.11 or 2001:db8::11";
  const std::string_view without_user = text.substr(text.find('@') + 1);
  const auto with_port = HostPort::Parse(without_user, 1);
  const std::string bare = with_port.ok() ? with_port->host : std::string(without_user);
  if (const auto meant = IpAddress::Parse(bare.substr(0, bare.find('/'))); meant.ok()) {
    hint = fmt::format("write just {}", meant->ToString());
  }
  return NotA(text, "an IP address", hint);
}

Reading ReadRange(std::string_view text) {
  if (const auto range = IpRange::Parse(text); range.ok()) return doc::Value(range->ToString());
  if (const std::vector<std::string> parts = Split(text, '/'); parts.size() == 2) {
    const auto address = IpAddress::Parse(parts[0]);
    const std::int64_t prefix = ParseInteger(parts[1]).value_or(-1);
    if (address.ok() && prefix >= 0 && prefix <= address->bits() && std::to_string(prefix) == parts[1]) {
      return Problem{
          fmt::format("{} does not start at the first address of its range", Quoted(text)),
          fmt::format("did you mean {}?", IpRange::Around(*address, static_cast<int>(prefix)).ToString())};
    }
  }
  return NotA(text, "a range of addresses", "write it as in 10.244.0.0/16 or fd00:10::/56");
}

std::optional<Problem> Choose(std::string_view text, std::string_view one_of, std::string_view not_yet = "") {
  const std::vector<std::string> choices = Words(one_of);
  if (Contains(choices, text)) return std::nullopt;
  if (Contains(Words(not_yet), text)) {
    return Problem{fmt::format("this release does not support {}", Quoted(text)),
                   "use " + Alternatives(choices)};
  }
  const std::optional<std::string> closest = Closest(text, choices);
  return NotA(text, Alternatives(choices), closest ? fmt::format("did you mean '{}'?", *closest) : "");
}

Reading ReadTaint(std::string_view text) {
  const auto taint = Taint::Parse(text);
  if (!taint.ok()) return NotA(text, "a taint", "write key=value:Effect, as in dedicated=gpu:NoSchedule");
  if (auto problem = kTaintKey.apply(taint->key)) return *problem;
  if (auto problem = kLabelValue.apply(taint->value)) return *problem;
  if (auto problem = Choose(taint->effect, kTaintEffects)) return *problem;
  return doc::Value(taint->ToString());
}

Reading ReadTyped(Item item, std::string_view text) {
  switch (item) {
    case Item::kBool:
      return ReadBool(text);
    case Item::kInteger:
      return ReadInteger(text);
    case Item::kBytes:
      if (const auto bytes = ParseBytes(text); bytes.ok()) return doc::Value(*bytes);
      return NotA(text, "a whole number of bytes", "write it as Kubernetes does, as in 512Mi or 4Gi");
    case Item::kDuration:
      if (const auto duration = ParseDuration(text); duration.ok())
        return doc::Value(FormatDuration(*duration));
      return NotA(text, "a duration", "give a number and a unit (ms, s, m or h), as in 250ms or 1h30m");
    case Item::kVersion:
      return ReadVersion(text);
    case Item::kAddress:
      return ReadAddress(text);
    case Item::kRange:
      return ReadRange(text);
    case Item::kTaint:
      return ReadTaint(text);
    default:
      return doc::Value(text);
  }
}

// Orders the canonical values of one type. Of a version, the patch does not count.
std::int64_t Magnitude(Item item, const doc::Value& value) {
  if (item == Item::kDuration) return ParseDuration(value.text())->count();
  if (item != Item::kVersion) return value.integer();
  const Version version = *Version::Parse(value.text());
  return std::int64_t{version.major} << 32 | version.minor;
}

// As a magnitude.
std::int64_t SizeOf(Unit unit) {
  return unit == Unit::kSeconds ? 1000 : unit == Unit::kMebibytes ? 1 << 20 : 1;
}

bool WithinBounds(Item item, const Check& check, const doc::Value& value) {
  const auto bound = [&](std::string_view text) {
    return Magnitude(item, std::get<doc::Value>(
                               ReadTyped(item, std::string(text) + (item == Item::kVersion ? ".0" : ""))));
  };
  const std::int64_t size = Magnitude(item, value);
  return (check.min.empty() || size >= bound(check.min)) && (check.max.empty() || size <= bound(check.max));
}

std::optional<Problem> CheckWhole(const Declaration& setting, const doc::Value& value,
                                  std::string_view text) {
  const Unit unit = setting.feeds.unit;
  if (unit == Unit::kAsWritten || Magnitude(setting.type.item, value) % SizeOf(unit) == 0)
    return std::nullopt;
  return NotA(text, unit == Unit::kSeconds ? "a whole number of seconds" : "a whole number of Mi", "");
}

}  // namespace

std::string FlagText(const Declaration& setting, const doc::Value& value) {
  std::vector<std::string> items;
  for (const doc::Value& item : value.list()) items.push_back(FlagText(setting, item));
  for (const auto& [key, item] : value.map()) items.push_back(key + "=" + FlagText(setting, item));
  if (value.is_list() || value.is_map()) return Join(items, ",");
  const Unit unit = setting.feeds.unit;
  if (unit != Unit::kAsWritten) return std::to_string(Magnitude(setting.type.item, value) / SizeOf(unit));
  return value.is_text() ? value.text() : doc::ToJson(value);
}

Result<Taint> Taint::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return Refused("'{}' has no effect", text);
  const size_t equals = std::min(text.find('='), colon);
  return Taint{.key = std::string(text.substr(0, equals)),
               .value = std::string(equals < colon ? text.substr(equals + 1, colon - equals - 1) : ""),
               .effect = std::string(text.substr(colon + 1))};
}

std::string Taint::ToString() const {
  return fmt::format("{}{}{}:{}", key, value.empty() ? "" : "=", value, effect);
}

Reading ReadItem(const Declaration& setting, std::string_view text) {
  const Item item = setting.type.item;
  const Check& check = setting.check;
  // Asking for the patch of a version that is not supported anyway would only lead to a second error.
  const bool lacks_patch = item == Item::kVersion && Version::Parse(std::string(text) + ".0").ok();
  if (lacks_patch && !WithinBounds(item, check, std::string(text) + ".0")) {
    return Problem{fmt::format("{} has no patch number, and is not supported", Quoted(text)),
                   fmt::format("give all three numbers of a version that is {}", DescribeBounds(check))};
  }
  Reading reading = ReadTyped(item, text);
  const auto* value = std::get_if<doc::Value>(&reading);
  if (value == nullptr) {
    if (setting.path == "pools.NAME.hosts[].address" && !Contains(text, '/'))
      std::get<Problem>(reading).hint +=
          "; a name for ssh goes in sshAddress, and a user or port in machines.ssh";
    return reading;
  }
  if (!WithinBounds(item, check, *value)) {
    return Problem{
        fmt::format("{} is {}", Quoted(text), item == Item::kVersion ? "not supported" : "out of range"),
        "it must be " + DescribeBounds(check)};
  }
  if (item == Item::kInteger && !std::in_range<int>(value->integer())) {
    return Problem{fmt::format("{} is out of range", Quoted(text)), "it must fit in 32 bits"};
  }
  if (auto problem = CheckWhole(setting, *value, text)) return *problem;
  // A rule can say more of a word than that it is not among the choices.
  if (check.rule != nullptr) {
    if (auto problem = check.rule->apply(text)) return *problem;
  }
  if (!check.one_of.empty()) {
    if (auto problem = Choose(text, check.one_of, check.not_yet)) return *problem;
  }
  return reading;
}

std::string DescribeBounds(const Check& check) {
  if (check.max.empty()) return check.min.empty() ? "" : fmt::format("at least {}", check.min);
  return check.min.empty() ? fmt::format("at most {}", check.max)
                           : fmt::format("from {} to {}", check.min, check.max);
}

}  // namespace slipway::spec
