#include "model/protocol.h"

#include "base/text.h"

namespace slipway::model {

ReadLogs LastLogLinesOf(std::string_view component) { return {.units = {UnitOf(component)}, .lines = 12}; }

std::string Excerpt(const ReadLogs& request, const ReadLogs::Reply& reply) {
  if (reply.text.empty()) return "";
  return fmt::format("\nlast log lines of {}:\n  {}", Join(request.units, ", "),
                     Join(Lines(reply.text), "\n  "));
}

}  // namespace slipway::model
