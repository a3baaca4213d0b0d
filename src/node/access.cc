#include "node/access.h"

#include <set>

#include "base/files.h"
#include "base/text.h"
#include "model/paths.h"

namespace slipway::node {
namespace {

constexpr std::string_view kMark = " slipway:";

struct Account {
  std::string name;
  std::int64_t owner = 0;
  std::int64_t group = 0;
  std::string keys_file;
};

Result<Account> FindAccount(Files& files, const std::string& name) {
  TRY_ASSIGN(const std::string accounts, files.Read("/etc/passwd"));
  for (const std::string& line : Lines(accounts)) {
    const std::vector<std::string> fields = Split(line, ':');
    if (fields.size() < 7 || fields[0] != name || !fields[5].starts_with('/')) continue;
    return Account{name, ParseInteger(fields[2]).value_or(0), ParseInteger(fields[3]).value_or(0),
                   fields[5] + "/.ssh/authorized_keys"};
  }
  return NotFound("/etc/passwd has no account named {}", name);
}

std::string BlobOf(const model::Login& login) { return Words(login.key).back(); }

std::string LineFor(const model::Login& login, const Account& account) {
  const std::string options = login.observer
                                  ? fmt::format(R"(restrict,command="{}{}/slipway node observe" )",
                                                account.owner == 0 ? "" : "sudo -n ", model::kBinFolder)
                                  : "";
  return fmt::format("{}{}{}{}", options, login.key, kMark, login.name);
}

// `granted` get a line of ours, and `barred` keep none of anyone else's.
struct Change {
  std::vector<model::Login> granted;
  std::set<std::string> ours;  // All keys that a line of ours may hold.
  std::set<std::string> barred;
};

std::string Changed(const std::string& before, const Change& change, const Account& account) {
  std::vector<std::string> missing;
  missing.reserve(change.granted.size());
  for (const model::Login& login : change.granted) missing.push_back(LineFor(login, account));
  std::string after;
  for (const std::string& line : Lines(before)) {
    const std::vector<std::string> words = Words(line);
    const auto has_one_of = [&](const std::set<std::string>& keys) {
      return std::ranges::any_of(words, [&](const std::string& word) { return keys.contains(word); });
    };
    const bool comment = words.empty() || words[0].starts_with('#');
    const bool outdated =
        has_one_of(change.barred) || (has_one_of(change.ours) && line.find(kMark) != std::string::npos);
    if (comment || std::erase(missing, line) > 0 || !outdated) after += line + "\n";
  }
  for (const std::string& line : missing) after += line + "\n";
  return Lines(after) == Lines(before) ? before : after;
}

// By account. Those that only lose keys come first.
std::vector<std::pair<std::string, Change>> ChangesFor(const std::vector<const model::Component*>& earlier,
                                                       const model::Component& wanted) {
  const model::Access access = wanted.access.value_or(model::Access());
  Change change;
  std::set<std::string> accounts;
  for (const model::Component* state : earlier) {
    if (!state->access) continue;
    accounts.insert({state->access->user, "root"});
    for (const model::Login& login : state->access->logins) change.ours.insert(BlobOf(login));
  }
  for (const model::Login& login : access.logins) change.ours.insert(BlobOf(login));
  change.barred = change.ours;
  for (const model::Login& login : access.logins) {
    if (!login.observer) change.barred.erase(BlobOf(login));
  }
  std::vector<std::pair<std::string, Change>> changes;
  for (const std::string& account : accounts) {
    if (account != access.user) changes.emplace_back(account, change);
  }
  change.granted = access.logins;
  if (wanted.access) changes.emplace_back(access.user, change);
  return changes;
}

Result<std::string> ReadKeys(Files& files, const Account& account) {
  Result<std::string> text = files.Read(account.keys_file);
  return text.Is(ErrorKind::kNotFound) ? std::string() : text;
}

}  // namespace

Status GrantAccess(Files& files, const std::vector<const model::Component*>& earlier,
                   const model::Component& wanted) {
  if (wanted.access) TRY(FindAccount(files, wanted.access->user));
  for (const auto& [name, change] : ChangesFor(earlier, wanted)) {
    const Result<Account> account = FindAccount(files, name);
    if (account.Is(ErrorKind::kNotFound)) continue;
    TRY(account);
    TRY_ASSIGN(const std::string before, ReadKeys(files, *account));
    const std::string after = Changed(before, change, *account);
    if (after == before) continue;
    // sshd reads it as the user, who must be able to even if the power fails before it is theirs.
    TRY(files.Write(account->keys_file, after, 0644));
    TRY(files.SetOwner(account->keys_file, account->owner, account->group, 0600));
  }
  return {};
}

std::vector<model::Drift> FindAccessDrift(Files& files, const model::Component& component) {
  std::vector<model::Drift> drift;
  for (const auto& [name, change] : ChangesFor({&component}, component)) {
    const Result<Account> account = FindAccount(files, name);
    if (!account.ok()) continue;
    const std::string text = ReadKeys(files, *account).ValueOr("");
    if (Changed(text, change, *account) != text)
      drift.push_back({account->keys_file + " does not have the keys of `access` as they should be"});
  }
  return drift;
}

}  // namespace slipway::node
