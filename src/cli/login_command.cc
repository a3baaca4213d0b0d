// login: a person's token from an OpenID Connect issuer. It needs no cluster file and no SSH.
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/kubeconfig_file.h"
#include "cli/login_entry.h"
#include "cli/terminal.h"
#include "crypto/certificate.h"
#include "login/browser.h"
#include "login/flows.h"
#include "login/id_token.h"
#include "login/session.h"

namespace slipway::cli {
namespace {

using doc::Object;

constexpr Duration kPatience = 10min;

Result<LoginOptions> ChooseIssuer(const Options& options) {
  const LoginOptions& given = options.login;
  if (!given.issuer.empty() && !given.client_id.empty()) return given;
  if (!given.issuer.empty() || !given.client_id.empty())
    return Refused("--issuer and --client-id cannot be empty");
  std::vector<std::string> kubeconfigs{options.kubeconfig};
  if (options.kubeconfig.empty()) {
    TRY_ASSIGN(kubeconfigs, UsualKubeconfigs());
  }
  TRY_ASSIGN(LoginOptions found, FindLogin(kubeconfigs, options.context));
  found.device |= given.device;
  if (given.port != 0) found.port = given.port;
  return found;
}

Result<login::Client> ClientOf(const LoginOptions& options) {
  login::Client client{.issuer = options.issuer, .id = options.client_id, .scopes = options.scopes};
  if (options.ca_data.empty()) return client;
  client.network.ca_pem = DecodeBase64(options.ca_data).value_or("");
  if (!crypto::Certificate::AllFromPem(client.network.ca_pem).ok())
    return Refused("--ca-data is not PEM certificates in base64");
  return client;
}

void InviteToBrowser(const std::string& url, const std::string& /*code*/) {
  const Status opened = login::OpenInBrowser(url);
  Say(fmt::format("{}\n  {}\n",
                  opened.ok() ? "Log in in your browser. If it does not open, go to" : "To log in, go to",
                  OneLine(url)));
  if (opened.ok()) return;
  Say(fmt::format("No browser was opened: {}. For one on another computer, run `slipway login --device`\n",
                  OneLine(opened.error().message)),
      Colour::kDim);
}

void InviteToDevice(const std::string& url, const std::string& code) {
  Say(fmt::format("To log in, go to this page in any browser. Its code must be {}\n  {}\n", OneLine(code),
                  OneLine(url)));
}

}  // namespace

Result<int> Login(const Options& options, const Context& context) {
  TRY_ASSIGN(const LoginOptions chosen, ChooseIssuer(options));
  TRY_ASSIGN(const login::Client client, ClientOf(chosen));
  TRY_ASSIGN(const std::string folder, login::UsualTokenFolder());
  const login::Session session(client, folder, [](const std::string& line) { Say(OneLine(line) + "\n"); });
  const Context patient = context.WithTimeout(kPatience);
  if (options.logout) {
    TRY_ASSIGN(const bool was_in, session.End(patient));
    Say(fmt::format("{} {}\n", was_in ? "Logged out of" : "You were not logged in to",
                    OneLine(client.issuer)));
    return 0;
  }
  const auto flow = [&](const login::Issuer& issuer, const Context& within) {
    return chosen.device ? login::LogInWithDevice(issuer, InviteToDevice, within)
                         : login::LogInWithBrowser(issuer, chosen.port, InviteToBrowser, within);
  };
  if (!options.credential) {
    TRY_ASSIGN(const login::Tokens tokens, session.Begin(flow, patient));
    Say(fmt::format("Logged in to {} as {}\n", OneLine(client.issuer),
                    OneLine(login::HolderOf(tokens.id_token))));
    return 0;
  }
  TRY_ASSIGN(const login::Tokens tokens, session.Current(flow, patient));
  // kubectl asks again at that time. If it is past, the issuer is down, and need not be tried for each
  // request.
  const bool due = tokens.renew_at <= context.clock().UnixSeconds();
  const doc::Value status =
      Object({{"token", tokens.id_token},
              {"expirationTimestamp", FormatTime(due ? tokens.expires_at : tokens.renew_at)}});
  PrintJson(Object({{"apiVersion", kCredentialApi}, {"kind", "ExecCredential"}, {"status", status}}));
  return 0;
}

}  // namespace slipway::cli
