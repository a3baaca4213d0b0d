#include "spec/htpasswd.h"

#include "spec/rule_parts.h"

namespace slipway::spec {
namespace {

// Dex starts with any other, and then fails each login.
constexpr int kLeastCost = 10, kMostCost = 16;
constexpr size_t kHashLength = 60;  // $2y$12$, and 53 characters of salt and digest.
constexpr std::string_view kRemedy = "set the password again with `htpasswd -B -C 12`";

Status CheckHash(std::string_view hash) {
  if (hash.size() != kHashLength || !Contains(Words("$2a$ $2b$ $2y$"), hash.substr(0, 4)) ||
      !MadeOf(hash.substr(4, 2), IsDigit) || hash[6] != '$' || !MadeOf(hash.substr(7), IsAlphanumeric, "./"))
    return Refused("it has no bcrypt hash, which is all that Dex checks; {}", kRemedy);
  const int cost = 10 * (hash[4] - '0') + (hash[5] - '0');
  if (cost < kLeastCost || cost > kMostCost)
    return Refused("its hash has a cost of {}, and Dex takes {} to {}; {}", cost, kLeastCost, kMostCost,
                   kRemedy);
  return {};
}

}  // namespace

Result<std::map<std::string, std::string>> ReadHtpasswd(std::string_view text) {
  std::map<std::string, std::string> hashes;
  std::map<std::string, size_t> first_lines;
  size_t number = 0;
  for (const std::string& whole : Split(text, Contains(text, '\n') ? '\n' : '\r')) {
    const std::string place = fmt::format("line {}", ++number);
    const std::string_view line = Trim(whole);
    if (line.empty() || line.starts_with('#')) continue;
    // A third field is a comment.
    const std::vector<std::string> fields = Split(line, ':');
    const std::string& name = fields[0];
    if (fields.size() < 2 || name.empty() || Trim(name) != name || std::ranges::any_of(line, IsControl))
      return Refused("{}: it is not NAME:HASH", place);
    TRY(CheckHash(fields[1]).Within(place));
    if (const auto [first, fresh] = first_lines.emplace(Lower(name), number); !fresh)
      return Refused("{}: its user is also on line {}; to Dex, capitals make no difference", place,
                     first->second);
    hashes[name] = fields[1];
  }
  if (hashes.empty()) return Refused("it has no users");
  return hashes;
}

Result<std::string> CleanHtpasswd(std::string_view text) {
  TRY_ASSIGN(const auto hashes, ReadHtpasswd(text));
  std::string lines;
  for (const auto& [name, hash] : hashes) lines += fmt::format("{}:{}\n", name, hash);
  return lines;
}

}  // namespace slipway::spec
