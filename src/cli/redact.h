// Keeping secrets out of what is handed to strangers.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace slipway::cli {

class Redactor {
 public:
  // Each of its lines is hidden from then on, as it is and in base64.
  void Know(std::string_view secret);
  // Also hides what looks like a private key, a token, a password or a login in a URL.
  std::string Clean(std::string text) const;

 private:
  std::set<std::string> pieces_;
};

}  // namespace slipway::cli
