#include "import/kubespray/secrets.h"

#include "base/text.h"
#include "import/ansible/scalars.h"
#include "import/secrecy.h"

namespace slipway::imports::kubespray {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

void Hide(Input& value) { ansible::MakeOpaque(value, "what may be a secret, which is never printed"); }

// No URL of the cluster file takes either, and an error would quote them.
bool HasLoginOrQuery(std::string_view text) {
  const size_t scheme = text.find("://");
  return scheme != kNowhere && text.find_first_of("@?", scheme) < text.find('\n', scheme);
}

}  // namespace

bool IsSecret(std::string_view name, const Input& value) {
  const std::string text = Lower(ansible::Rendered(value.scalar));
  if (value.kind == Input::Kind::kScalar &&
      (text.empty() || Contains(Words("true false yes no on off 0 1"), text)))
    return false;
  // Its members are judged by their own names.
  if (name == "containerd_registry_auth") return false;
  // The prefix is Ansible's custom for what a vault holds.
  return name.starts_with("vault_") || IsNamedSecret(name, "some value");
}

void HideSecrets(Input& value) {
  // Labels and taints are for all to see, whatever they are called.
  if (value.kind == Input::Kind::kOpaque || value.name == "node_labels" || value.name == "node_taints")
    return;
  const std::string& text = value.scalar.text();
  if (IsSecret(value.name, value) || HoldsSecret(text) || HasLoginOrQuery(text)) Hide(value);
  for (Input& child : value.children) HideSecrets(child);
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
