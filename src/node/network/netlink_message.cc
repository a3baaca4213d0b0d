#include "node/network/netlink_message.h"

#include <linux/netlink.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <cerrno>

namespace slipway::node::wire {
namespace {

constexpr int kReplyTimeoutSeconds = 30;
constexpr int kDumpAttempts = 10;
constexpr size_t kReceiveSize = size_t{64} << 10;

template <class Visit>
void ForEachAttribute(std::string_view bytes, const Visit& visit) {
  while (bytes.size() >= sizeof(nlattr)) {
    const auto header = As<nlattr>(bytes);
    if (header.nla_len < sizeof(nlattr)) break;
    visit(header.nla_type & NLA_TYPE_MASK, bytes.substr(sizeof(nlattr), header.nla_len - sizeof(nlattr)));
    bytes = After(bytes, header.nla_len);
  }
}

}  // namespace

std::string_view After(std::string_view bytes, size_t size) {
  return bytes.substr(std::min<size_t>(NLMSG_ALIGN(size), bytes.size()));
}

std::string Attribute(std::uint16_t type, std::string_view value) {
  const nlattr header{.nla_len = static_cast<std::uint16_t>(sizeof(nlattr) + value.size()), .nla_type = type};
  std::string bytes = BytesOf(header).append(value);
  bytes.resize(NLMSG_ALIGN(bytes.size()));
  return bytes;
}

std::string Nested(std::uint16_t type, std::string_view attributes) {
  return Attribute(static_cast<std::uint16_t>(type | NLA_F_NESTED), attributes);
}

std::vector<std::string_view> Elements(std::string_view bytes) {
  std::vector<std::string_view> values;
  ForEachAttribute(bytes, [&values](int /*type*/, std::string_view value) { values.push_back(value); });
  return values;
}

Attributes::Attributes(std::string_view bytes) {
  ForEachAttribute(bytes, [this](int type, std::string_view value) { values_[type] = value; });
}

std::uint8_t FamilyOf(const IpAddress& address) { return address.is_v6() ? AF_INET6 : AF_INET; }

Result<Fd> OpenSocket(int protocol) {
  Fd fd(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol));
  if (!fd.valid()) return SystemError("cannot open a netlink socket");
  const timeval timeout{.tv_sec = kReplyTimeoutSeconds};
  setsockopt(fd.get(), SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
  return fd;
}

Answer Ask(const Fd& socket, int type, int flags, const std::string& payload) {
  static std::atomic<std::uint32_t> last_sequence = 0;
  const nlmsghdr request{.nlmsg_len = static_cast<std::uint32_t>(sizeof(nlmsghdr) + payload.size()),
                         .nlmsg_type = static_cast<std::uint16_t>(type),
                         .nlmsg_flags = static_cast<std::uint16_t>(NLM_F_REQUEST | flags),
                         .nlmsg_seq = ++last_sequence};
  const std::string message = BytesOf(request) + payload;
  if (send(socket.get(), message.data(), message.size(), 0) < 0) return {.error = errno};

  Answer answer;
  std::array<char, kReceiveSize> buffer;
  for (;;) {
    const ssize_t count = recv(socket.get(), buffer.data(), buffer.size(), 0);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return {.error = errno};
    for (std::string_view rest(buffer.data(), static_cast<size_t>(count)); !rest.empty();) {
      const auto header = As<nlmsghdr>(rest);
      if (header.nlmsg_len < sizeof header || header.nlmsg_len > rest.size()) return {.error = EBADMSG};
      const std::string_view item = After(rest.substr(0, header.nlmsg_len), sizeof header);
      rest = After(rest, header.nlmsg_len);
      if (header.nlmsg_seq != request.nlmsg_seq) continue;
      if ((header.nlmsg_flags & NLM_F_DUMP_INTR) != 0) answer.inconsistent = true;
      if (header.nlmsg_type == NLMSG_DONE || header.nlmsg_type == NLMSG_ERROR) {
        answer.error = -As<int>(item);
        return answer;
      }
      answer.items.emplace_back(item);
    }
  }
}

Result<std::vector<std::string>> Dump(const Fd& socket, int type, const std::string& payload,
                                      std::string_view what) {
  for (int attempt = 0; attempt < kDumpAttempts; ++attempt) {
    Answer answer = Ask(socket, type, NLM_F_DUMP, payload);
    if (answer.error != 0) return SystemError(fmt::format("cannot list the {}", what), answer.error);
    if (!answer.inconsistent) return std::move(answer.items);
  }
  return Unavailable("the {} keep changing while they are listed", what);
}

Status Change(const Fd& socket, int type, int flags, const std::string& payload, std::string_view action) {
  const int error = Ask(socket, type, NLM_F_ACK | flags, payload).error;
  return error == 0 ? Status() : SystemError(action, error);
}

}  // namespace slipway::node::wire
