#include "spec/pki_rules.h"

#include "spec/rule_parts.h"

namespace slipway::spec {
namespace {

constexpr size_t kMaxCommonName = 64;
constexpr size_t kMaxSshKey = 4096;
constexpr std::string_view kSshKeyTypes =
    "ssh-ed25519 ssh-rsa ecdsa-sha2-nistp256 ecdsa-sha2-nistp384 ecdsa-sha2-nistp521 "
    "sk-ssh-ed25519@openssh.com "
    "sk-ecdsa-sha2-nistp256@openssh.com";

Verdict CaName(std::string_view text) {
  return Require(
      !Trim(text).empty() && text.size() <= kMaxCommonName && std::ranges::none_of(text, IsControl), text,
      "cannot be a CA's name", "give one line of at most 64 bytes");
}

Verdict PersonsName(std::string_view text) {
  return Require(IsToken(text, "-_.@+") && text.size() <= kMaxCommonName, text, "cannot name a key",
                 "use at most 64 letters, digits and '-_.@+'");
}

// A key is a series of fields, each after its length. The first is its type.
std::vector<std::string> FieldsOf(std::string_view key) {
  std::vector<std::string> fields;
  while (!key.empty()) {
    size_t size = 0;
    for (const char byte : key.substr(0, 4)) size = size << 8 | static_cast<unsigned char>(byte);
    if (key.size() < 4 || key.size() - 4 < size) return {};
    fields.emplace_back(key.substr(4, size));
    key.remove_prefix(4 + size);
  }
  return fields;
}

// It never quotes the text, which may be a private key.
Verdict SshPublicKey(std::string_view text) {
  constexpr const char* kHint = "give the one line of the .pub file, such as `ssh-ed25519 AAAA... comment`";
  if (text.find("PRIVATE KEY") != std::string_view::npos) return Problem{"this is a private key", kHint};
  if (text.size() > kMaxSshKey)
    return Problem{fmt::format("this is longer than {} bytes", kMaxSshKey), kHint};
  if (Lines(Trim(text)).size() > 1)
    return Problem{"this has several lines", "give each key a name of its own"};
  const std::vector<std::string> words = Words(text);
  if (words.size() < 2 || !Contains(Words(kSshKeyTypes), words[0]))
    return Problem{"this does not start with the type of a public SSH key", kHint};
  const std::string key = DecodeBase64(words[1]).value_or("");
  const std::vector<std::string> fields = FieldsOf(key);
  const size_t wanted =
      (words[0].find("ed25519") == std::string::npos ? 3 : 2) + (words[0].starts_with("sk-") ? 1 : 0);
  // sshd takes one spelling only, and so must a search for the key.
  if (fields.size() == wanted && fields[0] == words[0] && Base64(key) == words[1]) return std::nullopt;
  return Problem{"this key is damaged or cut short", kHint};
}

}  // namespace

constexpr Rule kCaName{"a line of at most 64 bytes", CaName};
constexpr Rule kPersonsName{"a word", PersonsName};
constexpr Rule kSshPublicKey{"a public SSH key, with no options", SshPublicKey};

std::string BareSshKey(std::string_view line) {
  const std::vector<std::string> words = Words(line);
  return words.at(0) + " " + words.at(1);
}

RenewalSchedule ScheduleFor(Duration lifetime, std::optional<Duration> interval,
                            std::optional<Duration> jitter) {
  using std::chrono::floor, std::chrono::seconds;
  const Duration age = interval.value_or(floor<seconds>(lifetime / 7));
  return {age, jitter.value_or(floor<seconds>(age / 24))};
}

}  // namespace slipway::spec
