#include "net/form.h"

#include <charconv>

#include "base/text.h"
#include "net/url.h"

namespace slipway::net {

std::string PercentDecode(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      i += 2;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

std::string EncodeForm(const Form& form) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : form) pairs.push_back(PercentEncode(name) + "=" + PercentEncode(value));
  return Join(pairs, "&");
}

Form ParseForm(std::string_view text) {
  Form form;
  for (std::string& pair : Split(text, '&')) {
    if (pair.empty()) continue;
    std::ranges::replace(pair, '+', ' ');
    const size_t equals = pair.find('=');
    form.emplace(PercentDecode(pair.substr(0, equals)),
                 equals == std::string::npos ? "" : PercentDecode(pair.substr(equals + 1)));
  }
  return form;
}

}  // namespace slipway::net
