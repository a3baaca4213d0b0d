#include "cli/usage/manual.h"

#include <fmt/core.h>

#include <array>

namespace slipway::cli {
namespace {

struct Entry {
  std::string_view term;
  std::string_view text;
};

constexpr std::string_view kDescription =
    "Slipway takes one file, and creates and looks after a cluster of upstream Kubernetes: machines, "
    "certificates, etcd, control plane, nodes and add-ons. It says what a change will cost before making it, "
    "and can be stopped at any point and run again. Results go to standard output, and progress and errors "
    "to "
    "standard error.";

constexpr auto kStatuses = std::to_array<Entry>({
    {"0", "Success."},
    {"1", "Any failure. From `status`, also a cluster that is not healthy."},
    {"2", "From `plan --detailed-exitcode`: there is something to do."},
});

constexpr auto kVariables = std::to_array<Entry>({
    {"SLIPWAY_ARTIFACTS", "The folder or mirror that programs come from, unless the file names one."},
    {"SLIPWAY_BACKUP_KEY", "The backups' secret key, in place of its file."},
    {"SLIPWAY_LAB_DIR", "Where local machines are kept."},
    {"HCLOUD_TOKEN", "The API token, with provider hetzner."},
    {"HTTPS_PROXY, HTTP_PROXY, NO_PROXY", "The proxy for this computer's own requests."},
    {"SSL_CERT_FILE", "Root certificates, in place of the system's."},
    {"KUBECONFIG", "The file that `login` reads and that `kubeconfig --merge` adds to."},
    {"NO_COLOR", "Turns colour off."},
});

constexpr auto kFiles = std::to_array<Entry>({
    {"cluster.yaml", "The cluster file. `slipway explain` documents its keys."},
    {"NAME-backup.key", "Beside that file: the only key to the cluster's backups."},
    {"~/.cache/slipway/", "Downloaded programs. They can be deleted."},
    {"~/.local/state/slipway/logins/", "A person's tokens, from `slipway login`."},
    {"/usr/share/slipway/cluster.schema.json", "The cluster file's JSON Schema, for editors."},
    {"/usr/share/doc/slipway/", "The guides, and example files."},
});

constexpr auto kExamples = std::to_array<Entry>({
    {"slipway init --provider ssh", "Writes a file, in which you then list your hosts."},
    {"slipway plan", "Shows what would be done, why, and at what cost."},
    {"slipway apply", "Does it. To upgrade or to change a setting, edit the file and apply again."},
    {"slipway kubeconfig --merge", "Lets kubectl in."},
});

// One line that roff takes as text. What stands between backticks is set in bold.
std::string Text(std::string_view text) {
  std::string line = text.starts_with('.') ? "\\&" : "";
  bool bold = false;
  for (const char c : text) {
    switch (c) {
      case '\\':
        line += "\\e";
        break;
      case '-':
        line += "\\-";
        break;
      case '\'':
        line += "\\(aq";
        break;
      case '~':
        line += "\\(ti";
        break;
      case '`':
        bold = !bold;
        line += bold ? "\\fB" : "\\fR";
        break;
      default:
        line += c == '\n' ? ' ' : c;
    }
  }
  return line + (bold ? "\\fR\n" : "\n");
}

std::string Bold(std::string_view text) { return Text(fmt::format("`{}`", text)); }

std::string Item(std::string_view term, std::string_view text) { return ".TP\n" + Bold(term) + Text(text); }

std::string Section(std::string_view title, const auto& entries) {
  std::string section = fmt::format(".SH {}\n", title);
  for (const Entry& entry : entries) section += Item(entry.term, entry.text);
  return section;
}

std::string CommandSection(const Command& command) {
  std::string section = fmt::format(".SS {}{}.PP\n{}", Text(command.name()), Bold(command.Synopsis()),
                                    Text(command.summary + "."));
  for (const auto* parameters : {&command.positions, &command.options}) {
    for (const Parameter& parameter : *parameters)
      section += Item(parameter.Label(), parameter.Description() + ".");
  }
  for (const Command& below : command.commands)
    section += Item(below.Synopsis().substr(command.path.size() + 1), below.summary + ".");
  return section;
}

}  // namespace

std::string ManualPage(const Command& program, std::string_view version, std::string_view date) {
  // Neither hyphenated nor justified, so that an option can be searched for and copied.
  std::string page =
      fmt::format(".TH SLIPWAY 1 \"{}\" \"Slipway {}\" \"User Commands\"\n.nh\n.ad l\n", date, version);
  page += ".SH NAME\nslipway \\- create and look after a Kubernetes cluster, from one file\n";
  page += ".SH SYNOPSIS\n" + Bold(program.Synopsis()) + ".SH DESCRIPTION\n" + Text(kDescription) +
          ".SH COMMANDS\n";
  for (const Command& command : program.commands) page += CommandSection(command);
  return page + Section("EXIT STATUS", kStatuses) + Section("ENVIRONMENT", kVariables) +
         Section("FILES", kFiles) + Section("EXAMPLES", kExamples) +
         ".SH SEE ALSO\n.BR kubectl (1),\n.BR ssh_config (5),\n.BR age (1)\n";
}

}  // namespace slipway::cli
