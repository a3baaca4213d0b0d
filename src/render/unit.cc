#include "render/unit.h"

#include <fmt/core.h>

#include "base/text.h"

namespace slipway::render {
namespace {

// `doubled` are the characters that systemd would expand in this kind of line.
std::string Quote(std::string_view word, std::string_view doubled) {
  const auto is_plain = [](char c) { return c > 0x20 && c < 0x7f && c != '"' && c != '\'' && c != '\\'; };
  const bool plain = !word.empty() && word != ";" && std::ranges::all_of(word, is_plain);
  if (plain && std::ranges::none_of(doubled, [&](char c) { return word.find(c) != std::string_view::npos; }))
    return std::string(word);
  std::string escaped;
  for (const char c : word) {
    const auto byte = static_cast<unsigned char>(c);
    if (Contains(doubled, c)) {
      escaped += {c, c};
    } else if (c == '"' || c == '\\') {
      escaped += {'\\', c};
    } else if (byte < 0x20 || byte >= 0x7f) {
      // Beyond ASCII too: systemd refuses a line that has one of Unicode's non-characters.
      escaped += fmt::format("\\x{:02x}", byte);
    } else {
      escaped += c;
    }
  }
  return plain ? escaped : "\"" + escaped + "\"";
}

}  // namespace

std::string QuoteForSystemd(std::string_view word) { return Quote(word, "%$"); }

std::string UnitText(const Unit& unit) {
  std::vector<std::string> words;
  words.reserve(unit.command.size());
  for (const std::string& word : unit.command) words.push_back(QuoteForSystemd(word));
  std::vector<std::string> after{"network-online.target"};
  after.insert(after.end(), unit.after.begin(), unit.after.end());
  std::vector<std::string> lines = unit.service_lines;
  for (const auto& [name, value] : unit.environment)
    lines.push_back("Environment=" + Quote(name + "=" + value, "%"));
  if (unit.confined)
    lines.insert(lines.end(), {"NoNewPrivileges=yes", "ProtectSystem=full", "ProtectHome=read-only"});
  lines.insert(lines.end(), {"Restart=always", "RestartSec=2", "LimitNOFILE=1048576"});
  // Type=exec and no start limit: health is judged by probes, and a service keeps trying until what it needs
  // is up.
  return fmt::format(R"({}
[Unit]
Description={}
Wants=network-online.target
After={}
StartLimitIntervalSec=0

[Service]
Type=exec
ExecStart={}
{}

[Install]
WantedBy=multi-user.target
)",
                     kUnitHeading, unit.description,
                     Join(after, " ") + (unit.before.empty() ? "" : "\nBefore=" + Join(unit.before, " ")),
                     Join(words, " \\\n  "), Join(lines, "\n"));
}

}  // namespace slipway::render
