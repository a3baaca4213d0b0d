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

constexpr std::string_view kWayOutUnit = "way-out.service";

// A server without a public address gets neither a default route nor a name server. Without the route it
// cannot even try to reach a Service's address. Its private link may come up late, so this tries until that
// is there.
std::string WayOutUnit(const IpAddress& gateway) {
  return fmt::format(R"([Unit]
Description=Default route and Hetzner's name servers
StartLimitIntervalSec=0

[Service]
Type=oneshot
RemainAfterExit=yes
Restart=on-failure
RestartSec=2
ExecStart=/bin/sh -c "if test -d /run/systemd/resolve; then mkdir -p /run/systemd/resolved.conf.d; printf '[Resolve]\nDNS={1} {2}\n' >/run/systemd/resolved.conf.d/way-out.conf; systemctl try-restart systemd-resolved; elif ! grep -qs ^nameserver /etc/resolv.conf; then printf 'nameserver {1}\nnameserver {2}\n' >>/etc/resolv.conf; fi"
ExecStart=ip route replace default via {0}

[Install]
WantedBy=multi-user.target
)",
                     gateway.ToString(), "185.12.64.1", "185.12.64.2");
}

std::string CloudConfig(const FirstBoot& boot) {
  doc::Value config =
      Object({{"ssh_pwauth", false},
              {"ssh_keys", Object({{"ecdsa_private", boot.key.secret}, {"ecdsa_public", boot.key.known}})}});
  if (boot.gateway) {
    config.Set("write_files", Array({Object({{"path", fmt::format("/etc/systemd/system/{}", kWayOutUnit)},
                                             {"content", WayOutUnit(*boot.gateway)}})}));
    config.Set("runcmd", Array({Array({"systemctl", "enable", "--now", "--no-block", kWayOutUnit})}));
  }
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
  if (boot.gateway)
    units.Append(Object({{"name", kWayOutUnit}, {"enabled", true}, {"contents", WayOutUnit(*boot.gateway)}}));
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

std::string CheckNetworkScript(const IpAddress& address) {
  return fmt::format(R"sh(ip -o address | grep -qF ' {0}/' && [ -n "$(ip route show default)" ] && exit
echo 'it does not have {0} and a default route yet' >&2
exit 255
)sh",
                     address.ToString());
}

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
