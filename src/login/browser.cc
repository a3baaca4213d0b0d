#include "login/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/files.h"

namespace slipway::login {

// Not a Process, which would take the browser with it when it goes. And kubectl waits until all have closed
// its pipe, so the browser gets none of our streams.
Status OpenInBrowser(const std::string& url) {
  const bool desktop = EnvironmentVariable("DISPLAY") || EnvironmentVariable("WAYLAND_DISPLAY");
  std::string program = EnvironmentVariable("BROWSER").value_or(desktop ? "xdg-open" : "");
  if (program.empty()) return NotFound("there is no desktop, and BROWSER is not set");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
  std::string argument = url;
  const std::array<char*, 3> argv{program.data(), argument.data(), nullptr};
  pid_t pid = -1;
  const int code = posix_spawnp(&pid, program.c_str(), &actions, &attributes, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return code == 0 ? Status() : SystemError("cannot run " + program, code);
}

}  // namespace slipway::login
