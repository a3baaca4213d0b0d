// Whether the user's CA can be the cluster's.
#include "base/text.h"
#include "model/pki.h"
#include "spec/cross_checks.h"

namespace slipway::spec {
namespace {

using crypto::Certificate;

std::optional<Problem> WhyNoCa(const Certificate& certificate, std::int64_t now) {
  const crypto::Validity validity = certificate.validity();
  if (!certificate.is_ca()) return Problem{"is not a CA: it lacks CA:TRUE, or may not sign certificates"};
  if (validity.not_after <= now) {
    return Problem{"expired at " + FormatTime(validity.not_after),
                   "if a cluster has it, sign it again with the same name and key, and apply that"};
  }
  if (validity.not_before > now + model::kBackdateSeconds)
    return Problem{"is not valid before " + FormatTime(validity.not_before)};
  return std::nullopt;
}

bool CheckEach(const Use& use, const std::string& certificates, const std::vector<Certificate>& lineage,
               std::int64_t now, Diagnostics& out) {
  const size_t errors = out.error_count();
  for (const Certificate& certificate : Certificate::AllFromPem(certificates).ValueOr({})) {
    const auto problem =
        Contains(lineage, certificate)
            ? WhyNoCa(certificate, now)
            : Problem{"is no issuer of " + Quoted(lineage.at(0).spec().common_name), "remove it"};
    if (!problem) continue;
    out.AddError(use.given.where,
                 fmt::format("{}: {} {}", use.key, Quoted(certificate.spec().common_name), problem->message),
                 problem->hint);
  }
  return out.error_count() == errors;
}

}  // namespace

void CheckOwnCa(const Use& use, const std::string& certificates, const std::string& key, Diagnostics& out) {
  const std::int64_t now = Clock::Real().UnixSeconds();
  const auto lineage = crypto::FindLineage(certificates, nullptr);
  if (!lineage.ok())
    return out.AddError(use.given.where, use.key + ": its certificates have signed each other");
  const auto parsed = crypto::PrivateKey::FromPem(key);
  if (parsed.ok() && !lineage->ca.Matches(*parsed)) {
    return out.AddError(use.parent.Child("key")->where, "pki.ca.key is not the key of pki.ca.certificate",
                        crypto::FindLineage(certificates, &*parsed).ok()
                            ? "it is that of another certificate there: leave only the CA and its issuers"
                            : "");
  }
  const std::vector<Certificate> whole = *Certificate::AllFromPem(lineage->whole);
  if (!CheckEach(use, certificates, whole, now, out)) return;
  if (!whole.back().IsSignedBy(whole.back())) {
    out.Add({Severity::kWarning, use.given.where,
             use.key + " has no root, which clients that use OpenSSL need",
             "add the CA's issuers to the file"});
  }
  if (!parsed.ok()) return;
  const crypto::CertificateSpec trial{.common_name = "kube-apiserver",
                                      .dns_names = {"kubernetes", "localhost"},
                                      .addresses = {*IpAddress::Parse("127.0.0.1")},
                                      .server = true,
                                      .client = true};
  if (const Status tried = crypto::TryOut(*lineage, *parsed, trial, now); !tried.ok()) {
    out.AddError(use.given.where,
                 fmt::format("{}: what it signs would be refused: {}", use.key, tried.error().message),
                 "it must be able to sign for servers and clients of any name, with a key of RSA 2048's "
                 "strength or more");
  }
}

}  // namespace slipway::spec
