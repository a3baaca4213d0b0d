#include "spec/upkeep_rules.h"

#include "base/window.h"
#include "crypto/age_key.h"
#include "spec/rule_parts.h"

namespace slipway::spec {
namespace {

// It never quotes the text, which may be the secret half.
Verdict AgeRecipient(std::string_view text) {
  const auto recipient = crypto::AgeRecipient::Parse(text);
  if (recipient.ok()) return {};
  return Problem{Lines(recipient.error().message).at(0),
                 "`age-keygen -y KEY_FILE` prints a key's public half"};
}

Verdict BucketName(std::string_view text) {
  return Require(IsToken(text, "-._") && IsAlphanumeric(text[0]) && text.size() <= 63, text,
                 "is not a bucket's name", "give the name alone, and a folder in it as `prefix`");
}

Verdict BucketPrefix(std::string_view text) {
  const std::vector<std::string> parts = Split(text, '/');
  return Require(std::ranges::none_of(text, IsControl) && !Contains(parts, ".") && !Contains(parts, ".."),
                 text, "cannot be a folder in a bucket", "write it as in clusters/prod");
}

Verdict CountOrShare(std::string_view text) {
  const bool share = text.ends_with('%');
  const std::int64_t number = ParseInteger(text.substr(0, text.size() - (share ? 1 : 0))).value_or(0);
  return Require(number >= 1 && number <= (share ? 100 : 10000), text, "is not a number or a share of hosts",
                 "write it as in 2 or 25%");
}

Verdict TimeWindow(std::string_view text) {
  const Result<Window> window = Window::Parse(text);
  if (window.ok()) return {};
  return Problem{window.error().message, "write it as in 02:00-05:00 or Mon-Fri 22:00-02:00; it is in UTC"};
}

}  // namespace

constexpr Rule kAgeRecipient{"a public age key", AgeRecipient};
constexpr Rule kBucketName{"a bucket's name", BucketName};
constexpr Rule kBucketPrefix{"a path with no . or ..", BucketPrefix};
constexpr Rule kCountOrShare{"a number, or a percentage", CountOrShare};
constexpr Rule kTimeWindow{"days if not all, and two times of day", TimeWindow};

std::optional<Problem> CheckHeldVersion(const Version& held, const Version& cluster) {
  const int behind = cluster.minor - held.minor;
  if (behind >= 0 && behind <= kMostKubeletSkew) return {};
  return Problem{fmt::format("{} is {} the cluster's {}", held.ToString(),
                             behind < 0 ? "newer than" : "too far behind", cluster.ToString()),
                 "a kubelet may have the API servers' minor version, or be up to three behind"};
}

}  // namespace slipway::spec
