// fake-hetzner: serves the stand-in for the Hetzner Cloud API on loopback.
#include <csignal>
#include <cstdio>

#include "base/units.h"
#include "hetzner/driver.h"
#include "hetzner/server.h"
#include "net/socket.h"

namespace slipway::fake {
namespace {

constexpr std::string_view kUsage = R"(usage:
  fake-hetzner --listen 127.0.0.1:PORT [--openapi FILE] [--lenient] [--action-time 1s]
      [--driver PROGRAM] [--driver-timeout 5m] [--print-tokens]
    Prints its endpoint and serves until SIGTERM. Port 0 takes any. With --lenient, a request that departs from
    the OpenAPI document is recorded but not refused. See server.h for /control, and driver.h for the program.
  fake-hetzner --print-tokens
    Prints the read-write token and the read-only token, one a line. When serving, they follow the endpoint.)";

struct Settings {
  std::optional<HostPort> listen;
  Options options;
  std::string driver;
  Duration driver_timeout = 5min;
  bool print_tokens = false;
};

Status SetFlag(Settings& settings, const std::string& flag, const std::string& value) {
  if (flag == "--listen") {
    // HostPort does not read port 0.
    const bool any_port = value.ends_with(":0");
    TRY_ASSIGN(settings.listen,
               any_port ? HostPort::Parse(value.substr(0, value.size() - 2), 1) : HostPort::Parse(value));
    if (any_port) settings.listen->port = 0;
  } else if (flag == "--openapi") {
    settings.options.openapi_path = value;
  } else if (flag == "--action-time") {
    TRY_ASSIGN(settings.options.action_time, ParseDuration(value));
  } else if (flag == "--driver") {
    settings.driver = value;
  } else if (flag == "--driver-timeout") {
    TRY_ASSIGN(settings.driver_timeout, ParseDuration(value));
  } else {
    return Refused("unknown flag\n{}", kUsage);
  }
  return {};
}

Result<Settings> ParseFlags(const std::vector<std::string>& words) {
  Settings settings;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& flag = words[i];
    if (flag == "--print-tokens") {
      settings.print_tokens = true;
    } else if (flag == "--lenient") {
      settings.options.lenient = true;
    } else {
      if (++i == words.size()) return Refused("{}", kUsage);
      TRY(SetFlag(settings, flag, words[i]).Within(flag));
    }
  }
  if (!settings.listen && !settings.print_tokens) return Refused("{}", kUsage);
  return settings;
}

std::string Tokens() { return fmt::format("{}\n{}\n", Hetzner::kToken, Hetzner::kReadOnlyToken); }

const Context& UntilSignalled() {
  static const Context context;
  return context;
}

void ServeUntilSignalled(Settings settings) {
  UntilSignalled();  // Made now, since a handler must not allocate.
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { UntilSignalled().Cancel(); });

  std::optional<Driver> driver;
  if (!settings.driver.empty())
    settings.options.hardware = &driver.emplace(settings.driver, settings.driver_timeout);
  Hetzner hetzner(Clock::Real(), settings.options);
  const Server server(hetzner, *settings.listen);
  if (driver) {
    driver->Start([&](const std::string& failure) {
      fmt::print(stderr, "{}\n", failure);
      hetzner.RecordViolation(failure);
    });
  }
  fmt::print("{}\n{}", server.endpoint(), settings.print_tokens ? Tokens() : "");
  std::fflush(stdout);
  while (UntilSignalled().Sleep(1h).ok()) {
  }
  if (driver) driver->Stop();
}

}  // namespace
}  // namespace slipway::fake

int main(int argc, char** argv) {
  using namespace slipway;
  net::PinNameLookup();
  try {
    const auto settings = fake::ParseFlags({argv + 1, argv + argc});
    if (!settings.ok()) throw std::runtime_error(settings.error().message);
    if (settings->listen) {
      fake::ServeUntilSignalled(*settings);
    } else {
      fmt::print("{}", fake::Tokens());
    }
    return 0;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "fake-hetzner: {}\n", failure.what());
    return 2;
  }
}
