#include "base/wrap.h"

#include "base/text.h"

namespace slipway {

std::string Wrapped(std::string_view text, const std::string& lead) {
  constexpr size_t kTerminalWidth = 80;
  std::string out;
  std::string line = lead;
  for (const std::string& word : Words(text)) {
    if (line.size() > lead.size() && line.size() + 1 + word.size() > kTerminalWidth) {
      out += line + "\n";
      line.assign(lead.size(), ' ');
    }
    line += (line.size() > lead.size() ? " " : "") + word;
  }
  return out + line + "\n";
}

}  // namespace slipway
