// systemd units, with every argument kept as the text that it is.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace slipway::render {

struct Unit {
  std::string description;
  std::vector<std::string> command;
  std::vector<std::string> after;  // Units.
  std::vector<std::string> before;
  std::vector<std::string> service_lines;  // Ours, never the user's.
  std::map<std::string, std::string> environment;
  std::vector<std::string> data_folders;  // It does not start until the disks that they are on are mounted.
  bool confined = false;                  // It has no business in /usr, /etc or home folders.
};

inline constexpr std::string_view kUnitHeading =
    "# Written by Slipway from the cluster file. The next apply undoes any edit.";

std::string UnitText(const Unit& unit);
// One word of ExecStart, safe from systemd's splitting, specifiers and variables.
std::string QuoteForSystemd(std::string_view word);

}  // namespace slipway::render
