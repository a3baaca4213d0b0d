// The command line, parsed.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace slipway::cli {

struct Options {
  std::string command;
  std::string file = "cluster.yaml";
  std::string output = "text";
  std::string subject;  // The key, the host or the saved plan.
  std::vector<std::string> rest;
  std::string out;
  std::string name = "dev";
  std::string provider = "local";
  std::string from;
  std::string max_impact;
  std::vector<std::string> allow;
  std::vector<std::string> only;
  std::string ttl = "24h";
  std::string server;
  int lines = 100;
  bool detailed_exitcode = false;
  bool yes = false;
  bool stage = false;
  bool follow = false;

  bool json() const { return output == "json"; }
};

// Or, having printed help or a mistake, the exit status.
std::variant<Options, int> ParseOptions(const std::vector<std::string>& arguments);

}  // namespace slipway::cli
