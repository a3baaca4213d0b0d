#include "model/protocol.h"

#include <set>

#include "base/text.h"

namespace slipway::model {
namespace {

// Given a bad flag, a program prints up to 400 lines of usage at each start, before or after the cause.
constexpr int kLogLinesRead = 1000;
constexpr size_t kLogLinesShown = 12;

// A line is "TIME NAME[PID]: TEXT". systemd's may come in the middle of a process's, so each is judged apart.
std::vector<std::string> WithoutUsage(const std::string& journal) {
  std::vector<std::string> kept;
  std::set<std::string> in_usage;
  for (std::string& line : Lines(journal)) {
    const size_t start = line.find(' ') + 1;
    const size_t end = line.find("]: ", start);
    if (end != std::string::npos) {
      const std::string process = line.substr(start, end - start);
      const std::string text = line.substr(end + 3);
      if (text == "Usage:") in_usage.insert(process);
      const bool is_heading = text == "Usage:" || Lower(text).ends_with("flags:");
      if (in_usage.contains(process) && (is_heading || text.empty() || text[0] == ' ')) continue;
    }
    kept.push_back(std::move(line));
  }
  return kept;
}

}  // namespace

Result<KeyRequest> RequestFor(const crypto::PrivateKey& key) {
  TRY_ASSIGN(const std::string proof, key.Sign(crypto::RequestBody(key.public_key())));
  return KeyRequest{key.public_key().ToPem(), Base64(proof)};
}

ReadLogs LastLogLinesOf(std::string_view component) {
  return {.units = {UnitOf(component)}, .lines = kLogLinesRead};
}

std::string Excerpt(const ReadLogs& request, const ReadLogs::Reply& reply) {
  std::vector<std::string> lines = WithoutUsage(reply.text);
  if (lines.empty()) return "";
  if (lines.size() > kLogLinesShown) lines.erase(lines.begin(), lines.end() - kLogLinesShown);
  return fmt::format("\nlast log lines of {}:\n  {}", Join(request.units, ", "), Join(lines, "\n  "));
}

}  // namespace slipway::model
