#include "import/kubespray/secrets.h"

#include <cctype>

#include "base/text.h"

namespace slipway::imports::kubespray {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// "apiToken" and "API_TOKEN" both give "api" and "token".
std::vector<std::string> WordsOf(std::string_view name) {
  std::string spaced;
  unsigned char before = 0;
  for (const unsigned char character : name) {
    if (std::isupper(character) != 0 && std::islower(before) != 0) spaced += ' ';
    spaced += std::isalnum(character) != 0 ? static_cast<char>(character) : ' ';
    before = character;
  }
  return Words(Lower(spaced));
}

bool IsSecretName(std::string_view name) {
  static const std::vector<std::string> kLast = Words(
      "apikey auth authorization cred credential credentials creds pass peerpass psk pw pwd secret token");
  static const std::vector<std::string> kKeys =
      Words("access activation api auth certificate client encryption ipsec license private secret signing ssh tls");
  const std::vector<std::string> words = WordsOf(name);
  if (words.empty() || Contains(Words("dir file path"), words.back())) return false;
  const auto is_password = [](const std::string& word) {
    return word.find("passw") != kNowhere || word == "passphrase";
  };
  return (words.size() > 1 && words.front() == "vault") || Contains(kLast, words.back()) ||
         std::ranges::any_of(words, is_password) ||
         (words.size() > 1 && words.back() == "key" && Contains(kKeys, words[words.size() - 2]));
}

bool HoldsSecret(std::string_view text) {
  const size_t scheme = text.find("://");
  if (scheme != kNowhere && text.find_first_of("@?", scheme) != kNowhere) return true;
  // A flag or a variable in a list, such as "--token=...".
  const size_t equals = text.find('=');
  if (equals != kNowhere && !Contains(Words("true false"), Lower(text.substr(equals + 1))) &&
      IsSecretName(text.substr(0, equals)))
    return true;
  return text.find("PRIVATE KEY") != kNowhere || text.starts_with("$ANSIBLE_VAULT");
}

void Hide(Input& value) {
  value = {.kind = Input::Kind::kOpaque,
           .name = value.name,
           .place = value.place,
           .why_opaque = "what may be a secret, which is never printed"};
}

}  // namespace

bool IsSecret(std::string_view name, const Input& value) {
  if (value.kind == Input::Kind::kScalar) {
    const std::string text = Lower(value.scalar.text());
    if (value.scalar.is_null() || value.scalar.is_bool() || value.scalar == "" || text == "true" || text == "false")
      return false;
  }
  // The members of these are judged by their own names.
  if (name == "containerd_registry_auth") return false;
  return IsSecretName(name);
}

void HideSecrets(Input& value) {
  if (value.kind == Input::Kind::kOpaque) return;
  if (IsSecret(value.name, value) || HoldsSecret(value.scalar.text())) Hide(value);
  // As in a container's environment.
  const Input* name = value.Find("name");
  const bool names_secret = name != nullptr && IsSecretName(name->scalar.text());
  for (Input& child : value.children) {
    if (names_secret && child.name == "value") Hide(child);
    HideSecrets(child);
  }
}

void HidePassword(Input& url) {
  std::string text = url.scalar.text();
  const size_t at = text.rfind('@');
  if (at == kNowhere) return HideSecrets(url);
  const size_t scheme = text.find("://");
  const size_t colon = text.find(':', scheme < at ? scheme + 3 : 0);
  // A login with no password may be a token.
  if (colon > at) return Hide(url);
  url.scalar = text.replace(colon + 1, at - colon - 1, kHidden);
}

}  // namespace slipway::imports::kubespray
