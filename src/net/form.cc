#include "net/form.h"

#include "base/percent.h"
#include "base/text.h"

namespace slipway::net {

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
