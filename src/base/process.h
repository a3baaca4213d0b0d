// Child processes. Arguments are passed as they are: no shell is involved.
#pragma once

#include <string>
#include <vector>

#include "base/fd.h"

namespace slipway {

// A child with pipes on its three standard streams. It is killed and reaped when this goes.
class Process {
 public:
  // Looks for argv[0] on the PATH; kNotFound if it is not there. The child is in a process group of its own,
  // so that Ctrl-C reaches only us.
  static Result<Process> Start(const std::vector<std::string>& argv);
  Process(Process&& other) noexcept;
  Process& operator=(Process&&) = delete;
  ~Process();

  // Non-blocking ends of the child's streams.
  Fd& input() { return input_; }
  Fd& output() { return output_; }
  Fd& errors() { return errors_; }

  // The exit status, or 128 plus the signal. May be called again.
  Result<int> Wait(const Context& context);
  // SIGKILL to the child's process group.
  void Kill() const;

 private:
  Process() = default;
  int pid_ = -1;
  int status_ = -1;
  Fd input_, output_, errors_;
};

struct Finished {
  int status = 0;
  std::string output;
  std::string errors;
};

// Runs a program to its end, whatever its status. Kills it at the deadline.
Result<Finished> Run(const std::vector<std::string>& argv, const Context& context,
                     std::string_view input = {});
// The same, but a status other than 0 is an error that quotes the program. Gives its output.
Result<std::string> RunChecked(const std::vector<std::string>& argv, const Context& context,
                               std::string_view input = {});
// Starts a program that outlives us, and has none of our streams.
Status StartDetached(const std::vector<std::string>& argv);
// Replaces this process. Returns only on failure.
Error Exec(const std::vector<std::string>& argv);
// As exec takes them. They point into `argv`.
std::vector<char*> ArgumentPointers(const std::vector<std::string>& argv);
// The path of the running executable.
Result<std::string> OwnExecutable();

}  // namespace slipway
