#include "plan/access.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "plan/difference.h"
#include "plan/refusals.h"

namespace slipway::plan {
namespace {

model::Access AccessOf(const model::Component* component) {
  return component != nullptr ? component->access.value_or(model::Access()) : model::Access();
}

}  // namespace

std::string SshFingerprint(const std::string& key) {
  std::string digest =
      Base64(DecodeHex(crypto::Sha256(DecodeBase64(Words(key).back()).value_or(""))).value_or(""));
  std::erase(digest, '=');
  return "SHA256:" + digest;
}

std::vector<model::Login> LosingAdmins(const model::DesiredHost& host, const model::HostReport& report) {
  const model::ComponentReport* found = report.Find(model::kAccess);
  const model::Access before = AccessOf(found != nullptr ? &found->current : nullptr);
  const model::Access after = AccessOf(host.Find(model::kAccess));
  std::vector<model::Login> losing;
  for (const model::Login& login : before.logins) {
    const auto kept = std::ranges::find(after.logins, login.key, &model::Login::key);
    if (!login.observer && (kept == after.logins.end() || before.user != after.user)) losing.push_back(login);
  }
  // A new observer's key may have been able to do everything.
  for (const model::Login& login : after.logins) {
    if (login.observer && !Contains(before.logins, login)) losing.push_back(login);
  }
  return losing;
}

std::vector<model::Step> CheckLockOut(const model::DesiredHost& host, const model::ObservedHost& seen) {
  if (!seen.login_key) return {};
  for (const model::Login& login : LosingAdmins(host, seen.report)) {
    if (SshFingerprint(login.key) != *seen.login_key) continue;
    return {Refusal(
        host.host.name,
        fmt::format("this would lock you out, since you log in with the key of {}. Apply it with the key of "
                    "an admin who stays",
                    login.name),
        {login.observer ? "access.observers" : "access.admins"})};
  }
  return {};
}

void WarnOfKeysLeft(const model::Desired& desired, model::Plan& plan) {
  const bool changes = std::ranges::any_of(plan.steps, [](const model::Step& step) {
    return step.target == model::kAccess && step.action != model::Action::kInstall;
  });
  for (const auto& entry : plan.unreachable) {
    if (changes && desired.hosts.contains(entry.first))
      plan.warnings.push_back(
          entry.first + ": a key that has left `access` still logs in there, until an apply reaches it");
  }
}

}  // namespace slipway::plan
