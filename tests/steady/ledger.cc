#include "steady/ledger.h"

#include <fcntl.h>

#include "base/text.h"
#include "doc/codec.h"
#include "net/socket.h"

namespace slipway::steady {
namespace {

constexpr size_t kMaxLine = 64 << 10;
constexpr size_t kMaxLinesAtOnce = 500;
constexpr Duration kSendTimeout = 15s;

// Each line is one write to a file opened for appending, so the lines of several clients never mix.
Status ReceiveLines(net::Stream& client, const Fd& file, const Context& context) {
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (bytes.size() <= kMaxLine) {
    TRY_ASSIGN(const size_t count, client.Read(buffer, context));
    if (count == 0) return {};
    bytes.append(buffer.data(), count);
    std::string answers;
    for (size_t end = bytes.find('\n'); end != std::string::npos; end = bytes.find('\n')) {
      TRY_ASSIGN(doc::Value line, doc::ParseJson(std::string_view(bytes).substr(0, end)));
      line.Set("arrived", Clock::Real().Wall().count());
      TRY(WriteAll(file.get(), doc::ToJson(line) + "\n", context));
      bytes.erase(0, end + 1);
      answers += '\n';
    }
    TRY(client.Write(answers, context));
  }
  return Refused("a line is too long");
}

}  // namespace

Status ServeLedger(const Fd& listener, const std::string& path, const Context& context) {
  const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
  if (!file.valid()) return SystemError("cannot write " + path);
  const Context serving = context.Child();
  std::vector<std::jthread> clients;
  for (;;) {
    Result<Fd> socket = net::Accept(listener.get(), serving);
    if (!socket.ok()) {
      serving.Cancel();
      return context.Check().ok() ? Status(socket.error()) : Status();
    }
    // A client whose lines were not taken sends them again, and complains if that never works.
    clients.emplace_back([&, client = net::PlainStream(std::move(*socket))]() mutable {
      std::ignore = ReceiveLines(*client, file, serving);
      client.reset();
    });
  }
}

LedgerSender::LedgerSender(HostPort ledger) : ledger_(std::move(ledger)), thread_([this] { Run(); }) {}

LedgerSender::~LedgerSender() {
  {
    const std::lock_guard lock(mutex_);
    running_.Cancel();
  }
  changed_.notify_one();
  thread_.join();
}

void LedgerSender::Add(const Entry& entry) {
  const std::lock_guard lock(mutex_);
  unanswered_.push_back(doc::ToJson(doc::Encode(entry)) + "\n");
  changed_.notify_one();
}

Status LedgerSender::Flush(const Context& context) {
  return WaitUntil(context, 10ms, [this]() -> Status {
    const std::lock_guard lock(mutex_);
    if (unanswered_.empty()) return {};
    return Unavailable("the ledger lacks {}{}", Counted(unanswered_.size(), "line"), trouble_);
  });
}

void LedgerSender::Run() {
  do {
    const Status status = SendUntilStopped();
    const std::lock_guard lock(mutex_);
    if (!status.ok()) trouble_ = ": " + status.error().message;
  } while (running_.Sleep(200ms).ok());
}

Status LedgerSender::SendUntilStopped() {
  TRY_ASSIGN(Fd socket, net::Connect(ledger_, running_.WithTimeout(kSendTimeout)));
  const std::unique_ptr<net::Stream> ledger = net::PlainStream(std::move(socket));
  for (std::string lines = UnansweredLines(); !lines.empty(); lines = UnansweredLines()) {
    const Context context = running_.WithTimeout(kSendTimeout);
    TRY(ledger->Write(lines, context));
    std::string answers(static_cast<size_t>(std::ranges::count(lines, '\n')), '\0');
    while (!answers.empty()) {
      TRY_ASSIGN(const size_t count, ledger->Read(answers, context));
      if (count == 0) return Unavailable("it closed the connection");
      answers.erase(0, count);
      const std::lock_guard lock(mutex_);
      unanswered_.erase(unanswered_.begin(), unanswered_.begin() + static_cast<std::ptrdiff_t>(count));
    }
  }
  return {};
}

std::string LedgerSender::UnansweredLines() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return running_.Cancelled() || !unanswered_.empty(); });
  std::string lines;
  if (running_.Cancelled()) return lines;
  for (size_t i = 0; i < std::min(unanswered_.size(), kMaxLinesAtOnce); ++i) lines += unanswered_[i];
  return lines;
}

}  // namespace slipway::steady
