// systemd units, with every argument kept as the text that it is.
#pragma once

#include <string>
#include <vector>

namespace slipway::render {

struct Unit {
  std::string description;
  std::vector<std::string> command;
  std::vector<std::string> after;          // Units.
  std::vector<std::string> service_lines;  // Ours, never the user's.
  bool confined = false;                   // It has no business in /usr, /etc or home folders.
};

std::string UnitText(const Unit& unit);
// One word of ExecStart, safe from systemd's splitting, specifiers and variables.
std::string QuoteForSystemd(std::string_view word);

}  // namespace slipway::render
