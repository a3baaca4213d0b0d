// Reading the files and variables that the cluster file names. No message quotes what they hold.
#include "base/files.h"
#include "base/text.h"
#include "base/utf8.h"
#include "crypto/certificate.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "doc/yaml_events.h"
#include "spec/addon_options.h"
#include "spec/addons.h"
#include "spec/auth_settings.h"
#include "spec/component_rules.h"
#include "spec/cross_checks.h"
#include "spec/htpasswd.h"
#include "spec/manifests.h"
#include "spec/parse_setting.h"

namespace slipway::spec {
namespace {

using KnownTexts = std::map<std::string, std::string>;

bool IsText(std::string_view bytes) {
  while (!bytes.empty()) {
    if (TakeUtf8(bytes).value_or(0) == 0) return false;
  }
  return true;
}

Result<std::string> CleanWord(std::string_view text) {
  const size_t end = std::min(text.find_first_of("\r\n"), text.size());
  if (!Trim(text.substr(end)).empty()) return Refused("it has more than one line");
  text = text.substr(0, end);
  if (text.empty()) return Refused("it is empty");
  return std::string(text);
}

Result<std::string> CleanCertificates(std::string_view text) {
  TRY_ASSIGN(const auto certificates, crypto::Certificate::AllFromPem(text));
  std::string pem;
  for (const crypto::Certificate& certificate : certificates) pem += certificate.ToPem();
  return pem;
}

Result<std::string> Clean(Holds holds, std::string_view text) {
  if (holds == Holds::kAuditPolicy) {
    TRY_ASSIGN(const doc::Value value, doc::ParseYaml(text));
    if (const auto problem = CheckAuditPolicy(value))
      return Refused("{}; {}", problem->message, problem->hint);
    return doc::ToYaml(value);
  }
  if (holds == Holds::kManifests) {
    // What a failed `helm template >FILE` leaves would otherwise delete every object.
    if (Trim(doc::DecodeYamlText(text)).empty())
      return Refused("it is empty; if no objects are meant, put a comment in it");
    TRY_ASSIGN(const std::vector<doc::Value> objects, ReadManifests(text));
    return doc::ToJson(doc::Object({{"kind", "List"}, {"items", objects}}));
  }
  if (!IsText(text)) {
    const bool pem = holds == Holds::kCertificates || holds == Holds::kKey;
    return Refused("it is not UTF-8 text{}",
                   pem ? ": expected PEM, to which openssl converts DER and PKCS #12" : "");
  }
  if (holds == Holds::kText) return std::string(text);
  text = WithoutByteOrderMark(text);
  if (holds == Holds::kWord) return CleanWord(text);
  if (holds == Holds::kHtpasswd) return CleanHtpasswd(text);
  if (holds == Holds::kHexKey) {
    // The record shows its digest.
    if (DecodeHex(Trim(text)).value_or("").size() < 16)
      return Refused("it is not an even number of hex digits, 32 or more");
    return Lower(Trim(text));
  }
  if (holds == Holds::kCertificates) return CleanCertificates(text);
  TRY_ASSIGN(const auto key, crypto::PrivateKey::FromPem(text));
  return key.ToPem();
}

// What is taken as it is, but is probably a slip in saving the file. Empty if there is none.
std::string_view SlipIn(const Declaration& setting, std::string_view text) {
  const std::string_view unmarked = WithoutByteOrderMark(text);
  const std::string_view first_line = unmarked.substr(0, unmarked.find_first_of("\r\n"));
  const std::string_view rest = unmarked.substr(first_line.size());
  if (&setting == &kSecretValueValue && Trim(unmarked).empty()) return "is empty";
  const bool is_word =
      setting.check.holds == Holds::kWord || (&setting == &kSecretValueValue && Trim(rest).empty());
  if (is_word && Trim(first_line) != first_line)
    return "starts or ends with a space, which is taken as part of it";
  if (first_line.starts_with("#!") && !is_word && (unmarked != text || rest.starts_with('\r')))
    return "is a script with a byte-order mark or CRLF line endings, so Linux will not run it";
  return "";
}

Result<std::string> Fetch(const Content& content, const std::string& file_name, const KnownTexts* known) {
  if (content.is_inline()) return content.text;
  if (known != nullptr)
    return known->contains(content.Origin()) ? Result<std::string>(known->at(content.Origin()))
                                             : NotFound("it is not here");
  if (!content.file.empty()) return ReadFile(PathBeside(file_name, content.file), kMaxContentBytes);
  const std::optional<std::string> value = EnvironmentVariable(content.env);
  if (!value) return NotFound("it is not set");
  return *value;
}

class ContentReader {
 public:
  ContentReader(const KnownTexts* known, Diagnostics& out) : known_(known), out_(out) {}

  void Read(const Use& use) {
    const Content content = doc::Decode<Content>(use.given.leaf).ValueOr({});
    const std::pair name(use.setting.check.holds, content.Identity());
    if (use.setting.type.item == Type::Item::kSecret)
      outside_.secrets.push_back(use.key + ", from " + content.Origin());
    if (!outside_.texts.contains(name)) {
      Result<std::string> text = Fetch(content, out_.file_name(), known_);
      if (text.Is(ErrorKind::kNotFound)) {
        // The cluster keeps it, so it is asked for only when it is needed.
        if (&use.setting == &kPkiCaKey) return;
        outside_.absent.push_back(fmt::format("{} needs {}, which {}", use.key, content.Origin(),
                                              content.file.empty() ? "is not set" : "does not exist"));
        return;
      }
      if (text.ok()) text = Clean(name.first, *text);
      if (text.ok() && text->size() > kMaxContentBytes)
        text = Refused("it is larger than {} MiB", kMaxContentBytes >> 20);
      if (!text.ok()) {
        out_.AddError(use.given.where,
                      fmt::format("{}: cannot use {}: {}", use.key,
                                  content.is_inline() ? "this text" : content.Origin(), text.error().message),
                      content.is_inline() ? "for what a file holds, write {file: PATH}" : "");
        return;
      }
      outside_.texts.emplace(name, std::move(*text));
    }
    read_[&use.given] = &outside_.texts.at(name);
    if (const std::string_view slip = SlipIn(use.setting, outside_.texts.at(name)); !slip.empty()) {
      out_.Add(
          {Severity::kWarning, use.given.where,
           fmt::format("{}: {} {}", use.key, content.is_inline() ? "this text" : content.Origin(), slip)});
    }
    if (use.setting.type.item == Type::Item::kSecret)
      outside_.secret_texts.push_back(outside_.texts.at(name));
  }

  void ReadDefault(const Declaration& setting, const Given& parent, const std::string& key) {
    const Given unset{.where = parent.key, .leaf = DefaultValue(setting)};
    Read({setting, unset, parent, key});
    read_.erase(&unset);
  }

  void CheckPair(const Use& key) {
    const auto certificate = read_.find(key.parent.Child("certificate"));
    if (certificate == read_.end() || !read_.contains(&key.given)) return;
    if (crypto::Certificate::FromPem(*certificate->second)
            ->Matches(*crypto::PrivateKey::FromPem(*read_.at(&key.given))))
      return;
    out_.AddError(key.given.where, key.key + " is not the key of the certificate beside it",
                  "in a chain, the certificate itself comes first");
  }

  void CheckOwnCa(const Use& use) {
    if (!read_.contains(&use.given)) return;
    const Given* key = use.parent.Child("key");
    spec::CheckOwnCa(use, *read_.at(&use.given), read_.contains(key) ? *read_.at(key) : "", out_);
  }

  void CheckPublicKeys(const Use& use) {
    for (const Given& item : use.given.children) {
      if (!read_.contains(&item)) continue;
      const std::string& pem = *read_.at(&item);
      if (crypto::PublicKey::FromPem(pem).ok() && pem.find("-----BEGIN") == pem.rfind("-----BEGIN")) continue;
      out_.AddError(item.where, use.key + ": this is not one public key in PEM, and nothing else",
                    "`openssl pkey -pubout` makes one from a private key");
    }
  }

  void CheckCovered(const Use& names) {
    const auto chain = read_.find(names.parent.Child("certificate"));
    if (chain == read_.end()) return;
    std::vector<std::string> covered = crypto::Certificate::FromPem(*chain->second)->spec().dns_names;
    for (std::string& name : covered) name = Lower(name);
    for (const Given& given : names.given.children) {
      const std::string& name = given.leaf.text();
      if (Contains(covered, name) ||
          Contains(covered, "*" + name.substr(std::min(name.find('.'), name.size()))))
        continue;
      out_.Add({Severity::kWarning, given.where,
                fmt::format("{}: the certificate is not for {}", names.key, Quoted(name))});
    }
  }

  Outside Finish() && { return std::move(outside_); }

 private:
  const KnownTexts* known_;
  Diagnostics& out_;
  Outside outside_;
  std::map<const Given*, const std::string*> read_;
};

}  // namespace

Outside ReadContents(const Draft& draft, const KnownTexts* known, Diagnostics& out) {
  ContentReader reader(known, out);
  for (const Use& use : draft.uses()) {
    if (!use.setting.type.is_content()) continue;
    if (use.setting.type.shape == Type::Shape::kOne) reader.Read(use);
    for (const Given& item : use.given.children)
      reader.Read({use.setting, item, use.parent, use.key, use.pool});
  }
  for (const std::string& addon : AddonsTaking(kAddonToken)) {
    const std::string key = AddonKey(kAddonToken, addon);
    if (!Contains(EnabledAddons(GivenIn(draft)), addon) || draft.Find(key) != nullptr) continue;
    if (const Given* given = draft.Find("addons." + addon); given != nullptr && !given->bad)
      reader.ReadDefault(kAddonToken, *given, key);
  }
  for (const Use& use : draft.uses()) {
    if (use.setting.check.holds == Holds::kKey && &use.setting != &kPkiCaKey) reader.CheckPair(use);
    if (&use.setting == &kPkiCaCertificate) reader.CheckOwnCa(use);
    if (&use.setting == &kApiServerServiceAccountAcceptedKeys) reader.CheckPublicKeys(use);
    if (&use.setting == &kNamedCertificateNames) reader.CheckCovered(use);
  }
  return std::move(reader).Finish();
}

}  // namespace slipway::spec
