// steady-client: keeps reading and writing through the Kubernetes API, and judges whether anything failed.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <map>

#include "base/files.h"
#include "base/text.h"
#include "crypto/library.h"
#include "net/socket.h"
#include "steady/judge.h"
#include "steady/ledger.h"
#include "steady/traffic.h"

namespace slipway::steady {
namespace {

constexpr std::string_view kUsage = R"(usage:
  steady-client run --name NAME --ledger HOST:PORT [--stop-file PATH] [--max-seconds S] [--rate 12]
      [--server HOST:PORT --ca FILE (--token-file FILE | --cert FILE --key FILE)] [--namespace NAMESPACE]
    Runs until the stop file exists, the time is up or SIGTERM. Without --server, uses the pod's own settings.
  steady-client ledger --listen HOST:PORT --out FILE
    Appends the clients' outcomes to FILE until SIGTERM.
  steady-client judge --ledger FILE --stored FILE --clients NAME,NAME [--leader-changes FILE] [--min-rate 10]
    --stored has the names of the ConfigMaps found afterwards and --leader-changes Unix milliseconds, one a line.)";

constexpr std::string_view kServiceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/";

const Context& UntilSignalled() {
  static const Context context;
  return context;
}

void StopOnSignals() {
  UntilSignalled();  // Made now, since a handler must not allocate.
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { UntilSignalled().Cancel(); });
}

class Flags {
 public:
  static Result<Flags> Parse(const std::vector<std::string>& words, std::string_view known) {
    Flags flags;
    for (size_t i = 0; i < words.size(); i += 2) {
      if (!Contains(Words(known), words[i])) return Refused("unknown flag {}\n{}", words[i], kUsage);
      if (i + 1 == words.size()) return Refused("{} needs a value", words[i]);
      flags.values_[words[i]] = words[i + 1];
    }
    return flags;
  }

  bool Has(const std::string& flag) const { return values_.contains(flag); }
  void SetDefault(const std::string& flag, const std::string& value) { values_.emplace(flag, value); }

  Result<std::string> Text(const std::string& flag) const {
    if (!Has(flag)) return Refused("{} is needed", flag);
    return values_.at(flag);
  }
  Result<std::string> File(const std::string& flag) const {
    TRY_ASSIGN(const std::string path, Text(flag));
    return ReadFile(path);
  }
  Result<HostPort> Address(const std::string& flag) const {
    TRY_ASSIGN(const std::string text, Text(flag));
    return HostPort::Parse(text).Within(flag);
  }
  Result<int> Number(const std::string& flag, int fallback) const {
    const std::int64_t number = Has(flag) ? ParseInteger(values_.at(flag)).value_or(0) : fallback;
    if (number < 1 || number > 1'000'000) return Refused("{} must be a whole number from 1 to 1000000", flag);
    return static_cast<int>(number);
  }

 private:
  std::map<std::string, std::string> values_;
};

Status UsePodSettings(Flags& flags) {
  const std::optional<std::string> host = EnvironmentVariable("KUBERNETES_SERVICE_HOST");
  const std::optional<std::int64_t> port =
      ParseInteger(EnvironmentVariable("KUBERNETES_SERVICE_PORT").value_or(""));
  if (!host || !port) return Refused("--server is needed outside a pod");
  const std::string folder(kServiceAccount);
  flags.SetDefault("--server", HostPort{*host, static_cast<int>(*port)}.ToString());
  flags.SetDefault("--ca", folder + "ca.crt");
  flags.SetDefault("--token-file", folder + "token");
  if (flags.Has("--namespace")) return {};
  TRY_ASSIGN(const std::string own_namespace, ReadFile(folder + "namespace"));
  flags.SetDefault("--namespace", std::string(Trim(own_namespace)));
  return {};
}

Result<TrafficOptions> ReadTrafficOptions(Flags flags) {
  if (!flags.Has("--server")) TRY(UsePodSettings(flags));
  TrafficOptions options;
  TRY_ASSIGN(options.name, flags.Text("--name"));
  if (options.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    return Refused("--name may have only lower-case letters, digits and dashes");
  }
  TRY_ASSIGN(options.server, flags.Address("--server"));
  TRY_ASSIGN(options.kube_namespace, flags.Text("--namespace"));
  TRY_ASSIGN(options.requests_per_second, flags.Number("--rate", options.requests_per_second));
  net::TlsOptions& tls = options.tls.emplace();
  TRY_ASSIGN(tls.ca_pem, flags.File("--ca"));
  options.ca_file = *flags.Text("--ca");
  if (flags.Has("--cert")) {
    TRY_ASSIGN(tls.certificate_pem, flags.File("--cert"));
    TRY_ASSIGN(tls.key_pem, flags.File("--key"));
  } else {
    TRY(flags.File("--token-file"));
    options.token_file = *flags.Text("--token-file");
  }
  TRY(net::TlsClient::Create(tls));
  return options;
}

Status RunCommand(const std::vector<std::string>& words) {
  TRY_ASSIGN(const Flags flags, Flags::Parse(words,
                                             "--name --server --ca --token-file --cert --key --namespace "
                                             "--ledger --stop-file --max-seconds --rate"));
  TRY_ASSIGN(const TrafficOptions options, ReadTrafficOptions(flags));
  TRY_ASSIGN(const HostPort ledger, flags.Address("--ledger"));
  TRY_ASSIGN(const int max_seconds, flags.Number("--max-seconds", 86400));
  const std::string stop_file = flags.Text("--stop-file").ValueOr("");

  LedgerSender sender(ledger);
  const Context pace = UntilSignalled().Child().WithTimeout(1s * max_seconds);
  const std::jthread stop_watcher([&] {
    while (pace.Sleep(200ms).ok()) {
      if (!stop_file.empty() && access(stop_file.c_str(), F_OK) == 0) pace.Cancel();
    }
  });
  RunTraffic(options, [&sender](const Entry& entry) { sender.Add(entry); }, pace);
  return sender.Flush(Context().WithTimeout(60s));
}

Status LedgerCommand(const std::vector<std::string>& words) {
  TRY_ASSIGN(const Flags flags, Flags::Parse(words, "--listen --out"));
  TRY_ASSIGN(const HostPort where, flags.Address("--listen"));
  TRY_ASSIGN(const std::string path, flags.Text("--out"));
  TRY_ASSIGN(const Fd listener, net::Listen(where));
  return ServeLedger(listener, path, UntilSignalled());
}

Status JudgeCommand(const std::vector<std::string>& words) {
  TRY_ASSIGN(const Flags flags,
             Flags::Parse(words, "--ledger --stored --leader-changes --clients --min-rate"));
  Evidence evidence;
  TRY_ASSIGN(const std::string ledger, flags.File("--ledger"));
  TRY_ASSIGN(evidence.ledger, ParseLedger(ledger).Within("--ledger"));
  TRY_ASSIGN(const std::string stored, flags.File("--stored"));
  // `kubectl get -o name` prints "configmap/NAME".
  for (const std::string& name : Words(stored)) evidence.stored.insert(Split(name, '/').back());
  TRY_ASSIGN(const std::string changes, flags.Has("--leader-changes") ? flags.File("--leader-changes") : "");
  for (const std::string& word : Words(changes)) {
    const std::optional<std::int64_t> time = ParseInteger(word);
    if (!time) return Refused("--leader-changes: '{}' is not a time in Unix milliseconds", word);
    evidence.leader_changes.push_back(*time);
  }
  TRY_ASSIGN(const std::string clients, flags.Text("--clients"));
  evidence.clients = Split(clients, ',');
  TRY_ASSIGN(evidence.min_rate, flags.Number("--min-rate", evidence.min_rate));

  const Verdict verdict = Judge(evidence);
  std::fputs(verdict.report.c_str(), stdout);
  std::fflush(stdout);
  return verdict.passed ? Status() : Refused("the service was not steady");
}

Status Dispatch(std::string_view command, const std::vector<std::string>& words) {
  if (command == "judge") return JudgeCommand(words);
  StopOnSignals();
  if (command == "run") return RunCommand(words);
  if (command == "ledger") return LedgerCommand(words);
  return Refused("{}", kUsage);
}

}  // namespace
}  // namespace slipway::steady

int main(int argc, char** argv) {
  slipway::crypto::Initialize();
  slipway::net::PinNameLookup();
  const slipway::Status status =
      slipway::steady::Dispatch(argc > 1 ? argv[1] : "", {argv + std::min(argc, 2), argv + argc});
  if (!status.ok()) std::fprintf(stderr, "steady-client: %s\n", status.error().message.c_str());
  return status.ok() ? 0 : 1;
}
