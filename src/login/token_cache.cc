#include "login/token_cache.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <set>

#include "base/files.h"
#include "crypto/digest.h"
#include "doc/codec.h"

namespace slipway::login {
namespace {

constexpr int kFormat = 1;
constexpr Duration kLockRetryInterval = 50ms;
constexpr Duration kQuietWait = 3s;

std::string FileName(const Client& client) {
  const std::set<std::string> sorted(client.scopes.begin(), client.scopes.end());
  const std::vector<std::string> scopes(sorted.begin(), sorted.end());
  return fmt::format("{:.32}.json",
                     crypto::Sha256(doc::ToJson(doc::Array({client.issuer, client.id, scopes}))));
}

}  // namespace

Result<std::string> UsualTokenFolder() {
  const std::string state = EnvironmentVariable("XDG_STATE_HOME").value_or("");
  if (state.starts_with('/')) return state + "/slipway/logins";
  const std::optional<std::string> home = EnvironmentVariable("HOME");
  if (!home) return Refused("there is nowhere to keep a login, since neither XDG_STATE_HOME nor HOME is set");
  return *home + "/.local/state/slipway/logins";
}

TokenCache::TokenCache(const std::string& folder, const Client& client)
    : path_(folder + "/" + FileName(client)) {}

std::optional<Tokens> TokenCache::Read() const {
  const doc::Value stored = doc::ParseJson(ReadFile(path_).ValueOr("")).ValueOr({});
  Tokens tokens = doc::Decode<Tokens>(stored).ValueOr({});
  if (stored["format"].integer() != kFormat || tokens.id_token.empty()) return std::nullopt;
  return tokens;
}

Result<Fd> TokenCache::Lock(const std::function<void()>& on_waiting, const Context& context) const {
  TRY(MakeDirectories(ParentOf(path_), 0700));
  const std::string path = path_ + ".lock";
  Fd lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock.valid()) return SystemError("cannot open " + path);
  for (Duration waited = 0ms; flock(lock.get(), LOCK_EX | LOCK_NB) != 0; waited += kLockRetryInterval) {
    if (errno != EWOULDBLOCK && errno != EINTR) return SystemError("cannot lock " + path);
    if (waited == kQuietWait) on_waiting();
    TRY(context.Sleep(kLockRetryInterval).Within("another login is under way"));
  }
  return lock;
}

Status TokenCache::Write(const Tokens& tokens) const {
  TRY(MakeDirectories(ParentOf(path_), 0700));
  doc::Value stored = doc::Encode(tokens);
  stored.Set("format", kFormat);
  return WriteFileAtomically(path_, doc::ToJson(stored), 0600);
}

Status TokenCache::Remove() const { return RemoveAll(path_); }

}  // namespace slipway::login
