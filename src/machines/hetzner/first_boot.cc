#include "machines/hetzner/first_boot.h"

#include "base/text.h"
#include "crypto/key.h"
#include "doc/json.h"
#include "doc/yaml.h"

namespace slipway::machines::hetzner {
namespace {

using doc::Array;
using doc::Object;

constexpr size_t kLongestUserData = size_t{32} << 10;
constexpr size_t kPointSize = 65;  // Of P-256, at the end of its SubjectPublicKeyInfo.
constexpr size_t kEd25519Size = 32;

// Without a default route, a host cannot even try to reach a Service's address.
std::string RouteCommand(const IpAddress& gateway) {
  return "ip route replace default via " + gateway.ToString();
}

std::string CloudConfig(const FirstBoot& boot) {
  doc::Value config =
      Object({{"ssh_pwauth", false},
              {"ssh_keys", Object({{"ecdsa_private", boot.key.secret}, {"ecdsa_public", boot.key.known}})}});
  if (boot.gateway) config.Set("bootcmd", Array({RouteCommand(*boot.gateway)}));
  return "#cloud-config\n" + doc::ToYaml(config);
}

std::string Ignition(const FirstBoot& boot) {
  const auto file = [](const char* path, int mode, const std::string& content) {
    return Object({{"path", path},
                   {"mode", mode},
                   {"overwrite", true},
                   {"contents", Object({{"source", "data:;base64," + Base64(content)}})}});
  };
  doc::Value config = Object(
      {{"ignition", Object({{"version", "3.3.0"}})},
       {"passwd",
        Object({{"users", Array({Object({{"name", "core"}, {"sshAuthorizedKeys", boot.logins}})})}})},
       {"storage",
        Object({{"files", Array({file("/etc/ssh/ssh_host_ecdsa_key", 0600, boot.key.secret),
                                 file("/etc/ssh/ssh_host_ecdsa_key.pub", 0644, boot.key.known + "\n")})}})}});
  // It would reboot five minutes after an update, with no drain.
  doc::Value& units = config.Member("systemd").Member("units");
  units.Append(Object({{"name", "locksmithd.service"}, {"mask", true}}));
  if (boot.gateway) {
    const std::string unit = fmt::format(
        "[Unit]\nWants=network-online.target\nAfter=network-online.target\n[Service]\nType="
        "oneshot\nRemainAfterExit=yes\nExecStart={}\n[Install]\nWantedBy=multi-user.target\n",
        RouteCommand(*boot.gateway));
    units.Append(Object({{"name", "default-route.service"}, {"enabled", true}, {"contents", unit}}));
  }
  return doc::ToJson(config);
}

}  // namespace

// Where sshd is started for each connection, as on Flatcar, there is nothing to reload.
constexpr std::string_view kMakeLastingKey = R"(set -e
key=/etc/ssh/ssh_host_ed25519_key
if ! ssh-keygen -y -f $key >/dev/null 2>&1; then
  rm -f $key $key.pub
  ssh-keygen -q -t ed25519 -N '' -f $key </dev/null
fi
sync
ssh-keygen -y -f $key
systemctl reload ssh 2>/dev/null || systemctl reload sshd 2>/dev/null || true
)";

constexpr std::string_view kDropFirstKey = R"(set -e
key=/etc/ssh/ssh_host_ecdsa_key
[ -e $key ] || exit 0
rm -f $key $key.pub
sync
systemctl reload ssh 2>/dev/null || systemctl reload sshd 2>/dev/null || true
)";

std::string SshString(std::string_view bytes) {
  std::string encoded;
  for (const int shift : {24, 16, 8, 0}) encoded += static_cast<char>(bytes.size() >> shift & 0xff);
  return encoded.append(bytes);
}

Result<FirstKey> MakeFirstKey() {
  TRY_ASSIGN(const auto key, crypto::PrivateKey::Generate(crypto::KeyAlgorithm::kP256));
  const std::string& der = key.public_key().ToDer();
  const std::string blob =
      SshString(kFirstKeyType) + SshString("nistp256") + SshString(der.substr(der.size() - kPointSize));
  return FirstKey{key.ToPem(), fmt::format("{} {}", kFirstKeyType, Base64(blob))};
}

Result<std::string> UserData(const FirstBoot& boot) {
  std::string data = boot.flatcar ? Ignition(boot) : CloudConfig(boot);
  if (data.size() <= kLongestUserData) return data;
  return Refused("the user data would have {} bytes, and Hetzner takes {}. Name fewer SSH keys", data.size(),
                 kLongestUserData);
}

Result<std::string> ReadLastingKey(const std::string& output) {
  const std::string start = SshString(kLastingKeyType) + SshString(std::string(kEd25519Size, '\0'));
  for (const std::string& line : Lines(output)) {
    const std::vector<std::string> words = Words(line);
    if (words.size() < 2 || words[0] != kLastingKeyType) continue;
    const std::string blob = DecodeBase64(words[1]).value_or("");
    if (blob.size() == start.size() && blob.starts_with(start.substr(0, start.size() - kEd25519Size)))
      return words[0] + " " + words[1];
  }
  return Refused("it printed no Ed25519 host key");
}

}  // namespace slipway::machines::hetzner
