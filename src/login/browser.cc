#include "login/browser.h"

#include "base/files.h"
#include "base/process.h"

namespace slipway::login {

// kubectl waits until all have closed its pipe, so the browser must have none of our streams.
Status OpenInBrowser(const std::string& url) {
  const bool desktop = EnvironmentVariable("DISPLAY") || EnvironmentVariable("WAYLAND_DISPLAY");
  const std::string program = EnvironmentVariable("BROWSER").value_or(desktop ? "xdg-open" : "");
  if (program.empty()) return NotFound("there is no desktop, and BROWSER is not set");
  return StartDetached({program, url});
}

}  // namespace slipway::login
