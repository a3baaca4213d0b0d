// cfssl's `authsign` call.
#pragma once

#include <functional>
#include <string>

#include "model/pki.h"
#include "model/protocol.h"

namespace slipway::clients {

using HttpSender = std::function<Result<model::Http::Reply>(const model::Http&, const model::Credentials&)>;

// Has the server sign `request_pem` for `spec`. Its profile alone decides how long the certificate lasts and
// what it may be used for, and an unknown profile gets the default one, so the caller must look at what comes
// back.
Result<crypto::Certificate> SignWithCfssl(const model::Cfssl& server, const std::string& hex_key,
                                          const std::string& profile, const std::string& request_pem,
                                          const crypto::CertificateSpec& spec, const HttpSender& send);

}  // namespace slipway::clients
