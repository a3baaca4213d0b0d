#include "cli/options.h"

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "cli/lab_command.h"
#include "cli/terminal.h"
#include "cli/usage/describe.h"
#include "cli/usage/help.h"
#include "model/impact.h"

namespace slipway::cli {
namespace {

CLI::Validator OneOf(const std::vector<std::string>& choices) {
  const auto check = [choices](const std::string& given) {
    return Contains(choices, given) ? "" : "'" + given + "' is not one of " + Join(choices, ", ");
  };
  return {check, Join(choices, "|")};
}

// So that "$UNSET" does not come to mean that the option was left out.
CLI::Validator NamesAFile() {
  return {[](const std::string& path) { return path.empty() ? "it needs a file's name" : ""; }, "FILE"};
}

void DeclareBundle(CLI::App& command, Options& options) {
  command.add_option("--out", options.out, "The file to write")->required()->check(NamesAFile());
  command.add_option("--arch", options.arches, "The hosts' architectures (default amd64)")
      ->check(OneOf({"amd64", "arm64"}))
      ->allow_extra_args(false)
      ->delimiter(',');
  command.add_option("--image", options.images, "An image of your own, for every node; may be repeated")
      ->type_name("REF")
      ->allow_extra_args(false);
}

struct IssuerOptions {
  CLI::Option *issuer, *client_id, *scope, *port, *device;
};

IssuerOptions DeclareIssuer(CLI::App& command, LoginOptions& login) {
  return {
      command.add_option("--issuer", login.issuer, "The URL of the OpenID Connect issuer"),
      command.add_option("--client-id", login.client_id, "The ID under which the issuer knows kubectl"),
      command
          .add_option("--scope", login.scopes,
                      "A scope to ask for, in place of the usual ones; may be repeated")
          ->allow_extra_args(false),
      command
          .add_option("--port", login.port, "The browser comes back to this port of 127.0.0.1 (default any)")
          ->check(CLI::Range(1, 65535)),
      command.add_flag("--device", login.device, "Show a code, for a browser on any computer")};
}

void DeclareLogin(CLI::App& command, Options& options) {
  const IssuerOptions named = DeclareIssuer(command, options.login);
  named.issuer->needs(named.client_id);
  named.client_id->needs(named.issuer);
  named.scope->needs(named.issuer);
  named.port->excludes(named.device);
  command
      .add_option("--ca-data", options.login.ca_data, "The CA of the issuer's certificate: PEM, in base64")
      ->needs(named.issuer);
  command.add_option("--kubeconfig", options.kubeconfig, "Find the issuer in this file (default kubectl's)")
      ->check(NamesAFile())
      ->excludes(named.issuer);
  command.add_option("--context", options.context, "Find it in this context (default the current one)")
      ->excludes(named.issuer);
  CLI::Option* logout = command.add_flag("--logout", options.logout, "Forget the login on this computer");
  command.add_flag("--credential", options.credential, "Print a token as kubectl asks for it")
      ->needs(named.issuer)
      ->excludes(logout);
}

void DeclareKubeconfig(CLI::App& command, Options& options) {
  command.add_option("--ttl", options.ttl, "How long they last, from 1m to 720h (default 24h)")
      ->type_name("DURATION");
  command.add_option("--server", options.server, "The API's HOST[:PORT], if not the usual one");
  command.add_option_function<std::string>(
      "--user", [&options](const std::string& name) { options.user = name; },
      "Whose they are (default slipway-admin, in the group slipway:admins)");
  command.add_option("--group", options.groups, "A group of that user's; may be repeated")
      ->allow_extra_args(false);
  CLI::Option* merge = command
                           .add_option_function<std::string>(
                               "--merge", [&options](const std::string& path) { options.merge = path; },
                               "Add them to this kubeconfig, or to the usual one, instead of printing them")
                           ->type_name("FILE")
                           ->expected(0, 1);
  CLI::Option* exec =
      command.add_flag("--exec", options.exec, "Hold no key, and have kubectl ask Slipway for one");
  command.add_flag("--credential", options.credential, "Print what kubectl asks for through --exec")
      ->excludes(merge, exec);
  CLI::Option* login = command.add_flag("--login", options.with_login,
                                        "Hold no secret, and have each person log in: one to hand out");
  for (const char* other : {"--user", "--group", "--exec", "--credential"}) login->excludes(other);
  const IssuerOptions named = DeclareIssuer(command, options.login);
  for (CLI::Option* option : {named.issuer, named.client_id, named.scope, named.port, named.device})
    option->needs(login);
  named.port->excludes(named.device);
}

void DeclareAdopt(CLI::App& command, Options& options) {
  SshOptions& ssh = options.ssh;
  command.preparse_callback([&options](size_t /*arguments*/) { options.name.clear(); });
  command.add_option("HOST", options.subject, "One of its control-plane hosts, as ssh takes it")->required();
  command.add_option("--name", options.name, "The cluster's name (default the one that kubeadm has)");
  command.add_option("--ssh-user", ssh.user,
                     "The login: root, or a user who may run sudo without a password");
  command.add_option("--ssh-port", ssh.port, "The port that sshd listens on")->check(CLI::Range(1, 65535));
  command.add_option("--ssh-key", ssh.identity_file, "The private key to log in with")->check(NamesAFile());
  command.add_option("--ssh-config", ssh.config_file, "An ssh config file to use instead of your own")
      ->check(NamesAFile());
  command.add_option("--ssh-known-hosts", ssh.known_hosts_file, "The file that lists the hosts' public keys")
      ->check(NamesAFile());
  command.add_option("--ssh-jump-host", ssh.jump_host, "A host to connect through, as `ssh -J` takes it");
}

void Declare(CLI::App& app, Options& options) {
  const auto impacts = EnumNames(model::Impact());
  const auto file = [&](CLI::App* on) {
    on->add_option("-f,--file", options.file, "The cluster file (default cluster.yaml)");
    return on;
  };
  const auto command = [&](const char* name, const char* what) {
    return file(app.add_subcommand(name, what));
  };
  const auto report = [&](const char* name, const char* what,
                          const std::vector<std::string>& formats = {"text", "json"}) {
    CLI::App* added = command(name, what);
    added->add_option("-o,--output", options.output, "How to print the result")->check(OneOf(formats));
    return added;
  };
  const auto max_impact = [&](CLI::App* on) {
    on->add_option("--max-impact", options.max_impact, "Fail if any step costs more than this")
        ->check(OneOf({impacts.begin(), impacts.end()}));
  };
  // Split here, since the library drops empty names, and `--only "$UNSET"` must not come to mean everything.
  const auto only = [&](CLI::App* on) {
    const auto add = [&options](const std::string& list) {
      for (std::string& name : Split(list, ',')) options.only.push_back(std::move(name));
    };
    return on->add_option("--only", "Only this host, pool, component or add-on; may be repeated")
        ->type_name("NAME")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->each(add);
  };
  const auto change = [&](const char* name, const char* what) {
    CLI::App* added = report(name, what);
    added->add_flag("-y,--yes", options.yes, "Do not ask");
    added->add_option("--allow", options.allow, "Permit steps of this class, which --yes alone does not")
        ->check(OneOf({"replace", "delete"}))
        ->allow_extra_args(false)
        ->delimiter(',');
    return added;
  };
  const auto stepwise = [&](CLI::App* on) {
    on->add_flag("--stepwise", options.stepwise,
                 "Cross several minor versions of Kubernetes, one after another");
  };
  // Its plan is its own, and no edit of the file.
  const auto task = [&](const char* name, const char* what) {
    CLI::App* added = report(name, what);
    added->add_flag("-y,--yes", options.yes, "Do not ask");
    added->add_flag("--plan", options.plan_only, "Only show the plan");
    return added;
  };
  const auto key = [&](CLI::App* on) {
    return on
        ->add_option(
            "--key", options.key,
            "The file with the backups' secret key (default NAME-backup.key beside the cluster file)")
        ->type_name("FILE");
  };
  const auto bundle = [&](CLI::App* on) {
    return on
        ->add_option("--bundle", options.bundle,
                     "Take programs and images from this bundle, and from nowhere else")
        ->check(NamesAFile());
  };
  file(&app);

  CLI::App* init = command("init", "Write a starter cluster file");
  init->add_option("--name", options.name, "The cluster's name (default dev)");
  init->add_option("--provider", options.provider,
                   "Where the machines come from (default local, which is this computer)")
      ->check(OneOf({"local", "ssh", "hetzner"}));
  CLI::App* import =
      app.add_subcommand("import", "Print a cluster file that is made from another tool's files");
  import->add_option("FORMAT", options.subject, "The other tool")
      ->type_name("kubespray|kubeadm|etcd-env|okd|typhoon|hcloud-k8s|tf-kube-ignition")
      ->required();
  import->add_option("PATH", options.from, "That tool's file or folder")->required()->check(NamesAFile());
  import->add_option("-o,--output", options.output, "How to print the result")
      ->check(OneOf({"text", "json"}));
  report("validate", "Check the file, with no network");
  report("explain", "Document a key of the file")
      ->add_option("KEY", options.subject,
                   "Such as kubelet.maxPods, or a section (default a list of the sections)");
  report("schema", "Print the file's JSON Schema");
  CLI::App* render = command("render", "Write every host's files, with no network and no secrets");
  render->add_option("--out", options.out, "The folder to write")->type_name("DIR")->required();
  render
      ->add_option("--format", options.boot_format,
                   "With provider boot: also write boot configs, which are secret")
      ->check(OneOf({"ignition", "cloud-init"}));
  render->add_flag("--assets", options.assets,
                   "Also write keys, certificates and kubeconfigs, which are secret");
  DeclareBundle(*report("bundle", "Pack the programs and images that the file needs, for an offline site"),
                options);

  CLI::App* plan =
      report("plan", "Show what apply would do, and what it would cost", {"text", "json", "markdown"});
  CLI::Option* from =
      plan->add_option("--from", options.from, "Compare with this older file instead of the cluster")
          ->type_name("FILE");
  plan->add_option("--out", options.out, "Save the plan, for `apply PLAN`")
      ->type_name("FILE")
      ->excludes(from);
  max_impact(plan);
  only(plan);
  stepwise(plan);
  bundle(plan)->excludes(from);
  plan->add_flag("--detailed-exitcode", options.detailed_exitcode, "Exit with 2 if there is something to do");

  CLI::App* apply = change("apply", "Show the plan, ask, and carry it out");
  CLI::Option* saved =
      apply->add_option("PLAN", options.subject, "A saved plan: do exactly that, or nothing");
  apply->add_flag("--stage", options.stage, "Only make the machines and send them their programs")
      ->excludes(saved);
  max_impact(apply);
  only(apply)->excludes(saved);
  stepwise(apply);
  bundle(apply);
  CLI::App* replace = change("replace", "Take a host out of the cluster, wipe it, and bring it back");
  replace->add_option("HOST", options.subject, "The host's name")->required();
  bundle(replace);
  CLI::App* rotate = task("rotate", "Replace keys, in stages that keep the API up");
  rotate->add_option("WHAT", options.subject, "What to replace")
      ->check(OneOf({"ca", "service-account-key", "encryption-key", "certificates", "all"}))
      ->required();
  rotate->add_option("NAME", options.ca,
                     "With `ca`: kubernetes, etcd, front-proxy or services (default all four)");
  rotate->add_flag("--drop-old", options.drop_old, "Drop the old keys even if workloads may still need them");
  max_impact(rotate);
  CLI::App* reboot = task("reboot", "Reboot hosts in turn, each drained first");
  reboot->add_option("NAME", options.rest, "Hosts or pools (default all)");
  reboot->add_flag("--required", options.only_required, "Only those whose updates ask for it");
  CLI::App* backup = task("backup", "Make a backup, list those that there are, or try one out");
  backup->add_option("WHAT", options.subject, "What to do (default now)")
      ->check(OneOf({"now", "list", "verify"}));
  backup->add_option("BACKUP", options.backup, "With `verify`: its name, or a file (default the newest)");
  key(backup);
  CLI::App* restore = task("restore", "Bring the cluster back from a backup, or from one etcd member");
  CLI::Option* source =
      restore->add_option("BACKUP", options.backup, "Its name, or a file (default the newest)");
  restore->add_option("--from-member", options.member, "Use the data that etcd on this host has")
      ->check(CLI::Validator(
          [](const std::string& host) { return host.empty() ? "it needs a host's name" : ""; }, "HOST"))
      ->excludes(source, key(restore));
  bundle(restore);
  task("etcd", "Show etcd's members, or free space in it. None of it needs the API")
      ->add_option("WHAT", options.subject, "What to do")
      ->check(OneOf({"status", "compact", "defrag", "recover-space"}))
      ->required();
  change("destroy", "Remove the cluster and all its data")
      ->get_option("--allow")
      ->description("Not needed: the command is itself the permission");

  DeclareAdopt(
      *report("adopt", "Write the cluster file of a running kubeadm cluster, for apply to take over"),
      options);

  report("status", "Show the cluster's health and when its certificates expire");
  CLI::App* logs = command("logs", "Show the logs of a host's services");
  logs->add_option("HOST", options.subject, "The host's name");
  logs->add_option_function<std::string>(
          "--bundle", [&options](const std::string& path) { options.bug_report = path; },
          "Gather what a bug report needs, with no secrets, in this file (default slipway-report.tar.gz)")
      ->type_name("FILE")
      ->expected(0, 1);
  logs->add_option("SERVICE", options.rest, "Such as kubelet (default all of the cluster's)");
  logs->add_option("-n,--lines", options.lines, "How many lines (default 100, and 2000 in a bundle)")
      ->check(CLI::Range(0, 100000));
  logs->add_flag("--follow", options.follow, "Keep printing new lines");
  command("ssh", "Log in to a host, or run the command that follows --")
      ->add_option("HOST", options.subject, "The host's name")
      ->required();
  DeclareKubeconfig(*command("kubeconfig", "Print short-lived credentials for kubectl"), options);
  DeclareLogin(*app.add_subcommand("login", "Log in to a cluster with a browser. It needs only a kubeconfig"),
               options);
  command("lab", "Power, wipe, partition and inspect local machines")->prefix_command()->set_help_flag();
  report("version", "Print the version, and those of the libraries inside");
  app.add_subcommand("completion", "Print the script that completes commands in a shell")
      ->add_option("SHELL", options.subject, "The shell, which must then load what is printed")
      ->check(OneOf({"bash", "zsh", "fish"}))
      ->required();
  app.add_subcommand("manual", "Print the manual page, for `man -l -`");
  app.add_subcommand("help", "Show a command's help")->add_option("COMMAND", options.subject, "Its name");
  app.require_subcommand(0, 1);
}

}  // namespace

Command DescribeCommandLine() {
  Options unused;
  CLI::App app("Creates and looks after a Kubernetes cluster, from one file.");
  Declare(app, unused);
  Command program = Describe(app, "slipway");
  DescribeLab(*std::ranges::find(program.commands, "lab", &Command::name));
  std::ranges::find(program.commands, "ssh", &Command::name)->operands = "HOST [OPTION...] [-- COMMAND...]";
  return program;
}

std::variant<Options, int> ParseOptions(const std::vector<std::string>& arguments) {
  Options options;
  if (arguments == std::vector<std::string>{"--version"}) return Options{.command = "version"};
  // What follows -- is another program's command line.
  const auto dashes = std::ranges::find(arguments, "--");
  CLI::App app("", "slipway");
  try {
    Declare(app, options);
    std::vector<std::string> reversed(std::make_reverse_iterator(dashes), arguments.rend());
    app.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    Print(HelpText(DescribeCommandLine(), arguments));
    return 0;
  } catch (const CLI::Error& error) {
    return Fail(Refused("{}", ExplainMistake(DescribeCommandLine(), arguments, error.what())));
  }
  if (app.get_subcommands().empty()) {
    Say(HelpText(DescribeCommandLine(), {}));
    return 1;
  }
  const CLI::App& chosen = *app.get_subcommands().front();
  options.command = chosen.get_name();
  if (options.command == "lab") options.rest = chosen.remaining();
  if (dashes == arguments.end()) return options;
  if (options.command != "lab" && options.command != "ssh")
    return Fail(Refused("{} takes nothing after --", options.command));
  options.rest.insert(options.rest.end(), options.command == "lab" ? dashes : dashes + 1, arguments.end());
  return options;
}

}  // namespace slipway::cli
