#include "model/protocol.h"

#include "base/text.h"

namespace slipway::model {

Result<KeyRequest> RequestFor(const crypto::PrivateKey& key) {
  TRY_ASSIGN(const std::string proof, key.Sign(crypto::RequestBody(key.public_key())));
  return KeyRequest{key.public_key().ToPem(), Base64(proof)};
}

ReadLogs LastLogLinesOf(std::string_view component) { return {.units = {UnitOf(component)}, .lines = 12}; }

std::string Excerpt(const ReadLogs& request, const ReadLogs::Reply& reply) {
  if (reply.text.empty()) return "";
  return fmt::format("\nlast log lines of {}:\n  {}", Join(request.units, ", "),
                     Join(Lines(reply.text), "\n  "));
}

}  // namespace slipway::model
