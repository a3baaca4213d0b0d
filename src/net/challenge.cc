#include "net/challenge.h"

#include "base/text.h"

namespace slipway::net {
namespace {

// Splits at the commas that are outside quotes, and takes the quotes off.
std::vector<std::string> Items(std::string_view header) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (size_t i = 0; i < header.size(); ++i) {
    if (header[i] == '"') {
      quoted = !quoted;
    } else if (header[i] == ',' && !quoted) {
      items.emplace_back();
    } else {
      if (quoted && header[i] == '\\' && i + 1 < header.size()) ++i;
      items.back() += header[i];
    }
  }
  return items;
}

}  // namespace

std::map<std::string, ChallengeParameters> ParseChallenges(const HttpHeaders& headers) {
  std::map<std::string, ChallengeParameters> challenges;
  for (const auto& [name, value] : headers) {
    if (Lower(name) != "www-authenticate") continue;
    std::string scheme;
    for (const std::string& item : Items(value)) {
      const size_t equals = item.find('=');
      const bool has_value = equals != std::string::npos;
      const std::vector<std::string> words = Words(Lower(item.substr(0, equals)));
      if (words.empty()) continue;
      if (words.size() > 1 || !has_value) scheme = words.front();
      ChallengeParameters& parameters = challenges[scheme];
      if (has_value) parameters[words.back()] = Trim(item.substr(equals + 1));
    }
  }
  return challenges;
}

}  // namespace slipway::net
