#include "import/secrecy.h"

#include <array>
#include <cctype>

#include "base/text.h"

namespace slipway::imports {
namespace {

bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool IsLowerOrDigit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

// Split at punctuation, and where a capital follows a small letter. In lower case.
std::vector<std::string> WordsOfName(std::string_view name) {
  std::string spaced;
  for (const char c : name) {
    if (IsUpper(c) && !spaced.empty() && IsLowerOrDigit(spaced.back())) spaced += ' ';
    spaced += IsUpper(c) || IsLowerOrDigit(c) ? c : ' ';
  }
  return Words(Lower(spaced));
}

bool NamesSecret(std::string_view name) {
  constexpr std::array kEndings{"password", "passwd", "passphrase", "secret",
                                "token",    "apikey", "credential", "credentials"};
  constexpr std::array kLastWords{"pass", "pw", "pwd", "auth", "authorization", "psk"};
  constexpr std::array kKindsOfKey{"access",     "secret",      "private", "api",     "auth",  "client",
                                   "encryption", "certificate", "license", "signing", "shared"};
  // The name is then of something about a secret.
  constexpr std::array kAbout{"file", "path",    "dir",     "name",     "ttl",        "syncs",  "ref",
                              "url",  "timeout", "version", "strategy", "expiration", "period", "policy"};
  const std::vector<std::string> words = WordsOfName(name);
  if (words.empty() || Contains(kAbout, words.back()) || words.front() == "existing") return false;
  // A variable's webhook is a URL that is its own password.
  if (Contains(kLastWords, words.back()) || name.ends_with("WEBHOOK")) return true;
  for (size_t i = 0; i < words.size(); ++i) {
    if (std::ranges::any_of(kEndings, [&](const char* ending) { return words[i].ends_with(ending); }))
      return true;
    if (words[i] == "key" && i > 0 && (Contains(kKindsOfKey, words[i - 1]) || name.ends_with("_KEY")))
      return true;
  }
  return false;
}

// NAME=VALUE anywhere, and NAME: VALUE where the name starts a line or is quoted.
bool AssignsSecret(std::string_view text) {
  constexpr std::string_view kQuotes = "\"' ";
  size_t from = 0;
  for (size_t sign = text.find_first_of("=:"); sign != std::string_view::npos;
       from = sign + 1, sign = text.find_first_of("=:", from)) {
    const std::string_view before = text.substr(from, sign - from);
    const size_t end = before.find_last_not_of(kQuotes) + 1;
    size_t start = end;
    while (start > 0 && (std::isalnum(static_cast<unsigned char>(before[start - 1])) != 0 ||
                         before[start - 1] == '_' || before[start - 1] == '-'))
      --start;
    const std::string_view after = text.substr(sign + 1, 80);
    const std::string_view value = Trim(after.substr(0, after.find_first_of(",&\n")));
    const size_t lead = before.substr(0, start).find_last_not_of(" -");
    const bool is_key =
        lead == std::string_view::npos ? from == 0 : before[lead] == '\n' || before[lead] == '"';
    const bool assigns = text[sign] == '=' || (is_key && (after.starts_with(' ') || after.starts_with('"')));
    if (assigns && IsNamedSecret(before.substr(start, end - start), value)) return true;
  }
  return false;
}

}  // namespace

bool IsNamedSecret(std::string_view name, std::string_view value) {
  return !value.empty() && Lower(value) != "true" && Lower(value) != "false" && NamesSecret(name);
}

bool HoldsSecret(std::string_view text) {
  const std::string lower = Lower(text);
  for (const char* mark :
       {"private key-----", "bearer ", "authorization:", "age-secret-key-", "$ansible_vault"}) {
    if (lower.find(mark) != std::string::npos) return true;
  }
  // The start of a JSON web token, and of a private key's PEM in base64.
  for (const char* mark : {"eyJhbGci", "UFJJVkFURSBLRVk", "BSSVZBVEUgS0VZ", "QUklWQVRFIEtFW"}) {
    if (text.find(mark) != std::string_view::npos) return true;
  }
  // A login needs no scheme before it, as in a proxy's user:password@host:port.
  const size_t at = text.rfind('@');
  const size_t colon = text.find(':');
  const bool bare_login = colon < at && at != std::string_view::npos &&
                          text.substr(0, colon).find('/') == std::string_view::npos &&
                          text.find_first_of(" \n") == std::string_view::npos &&
                          text.substr(at).find(':') != std::string_view::npos &&
                          !text.substr(at).starts_with("@sha256:") && text.find('@') > colon;
  return bare_login || WithoutLogins(text) != text || AssignsSecret(text);
}

std::string WithoutLogins(std::string_view text) {
  constexpr std::string_view kAfterScheme = "://";
  std::string hidden;
  for (size_t at = text.find(kAfterScheme); at != std::string_view::npos; at = text.find(kAfterScheme)) {
    hidden += text.substr(0, at + kAfterScheme.size());
    text.remove_prefix(at + kAfterScheme.size());
    // Past any slash, which people do not always escape in a password.
    std::string_view url = text.substr(0, text.find(kAfterScheme));
    url = url.substr(0, url.find_first_of(" \n"));
    const size_t sign = url.rfind('@');
    if (sign == std::string_view::npos || url.substr(sign).starts_with("@sha256:")) continue;
    hidden += "(hidden)";
    text.remove_prefix(sign);
  }
  return hidden + std::string(text);
}

std::string VariableFor(std::string_view name) {
  std::string variable = Join(WordsOfName(name), "_");
  for (char& c : variable) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return variable.empty() || !IsUpper(variable.front()) ? "SECRET_" + variable : variable;
}

}  // namespace slipway::imports
