#include <unistd.h>

#include <csignal>

#include "cli/commands.h"
#include "crypto/library.h"
#include "net/socket.h"

namespace {

const slipway::Context* interruptible = nullptr;

// The first signal lets steps end in good order and gives up the locks. A second one does not wait.
void OnInterrupt(int /*signal*/) {
  if (interruptible->Cancelled()) _exit(1);
  interruptible->Cancel();
}

}  // namespace

int main(int argc, char** argv) {
  slipway::net::PinNameLookup();
  slipway::crypto::Initialize();
  static const slipway::Context context;
  interruptible = &context;
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGINT, OnInterrupt);
  std::ignore = std::signal(SIGTERM, OnInterrupt);
  return slipway::cli::Main({argv + 1, argv + argc}, context);
}
