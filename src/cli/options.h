// The command line, parsed.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace slipway::cli {

// Where and how a person logs in.
struct LoginOptions {
  std::string issuer;
  std::string client_id;
  std::vector<std::string> scopes;
  std::string ca_data;  // PEM, in base64.
  int port = 0;
  bool device = false;
};

// Keys of machines.ssh, for a command that has no file yet.
struct SshOptions {
  std::string user, identity_file, config_file, known_hosts_file, jump_host;
  int port = 0;
};

struct Options {
  std::string command;
  std::string file = "cluster.yaml";
  std::string output = "text";
  std::string subject;  // The key, the host, the saved plan, what to rotate, or what to do.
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
  std::optional<std::string> user;
  std::vector<std::string> groups;
  std::optional<std::string> merge;  // Empty for the usual file.
  std::string ca;
  std::string backup;  // Its name, or a file.
  std::string key;
  std::string member;
  std::string bundle;  // In place of the artifact source.
  std::vector<std::string> arches;
  std::vector<std::string> images;
  std::optional<std::string> bug_report;  // Empty for the usual file.
  std::optional<int> lines;
  bool detailed_exitcode = false;
  bool yes = false;
  bool stage = false;
  bool follow = false;
  std::string boot_format;
  bool assets = false;
  bool exec = false;
  bool credential = false;
  bool with_login = false;
  bool logout = false;
  LoginOptions login;
  SshOptions ssh;
  std::string kubeconfig;
  std::string context;
  bool drop_old = false;
  bool plan_only = false;
  bool stepwise = false;
  bool only_required = false;

  bool json() const { return output == "json"; }
};

// Or, having printed help or a mistake, the exit status.
std::variant<Options, int> ParseOptions(const std::vector<std::string>& arguments);

}  // namespace slipway::cli
