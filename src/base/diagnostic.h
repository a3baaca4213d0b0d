// Mistakes in an input file, as data. They accumulate, and are sorted and formatted only when shown.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace slipway {

// Byte offsets into a file's text; `end` is one past the last.
struct SourceRange {
  size_t begin = 0;
  size_t end = 0;
  bool operator==(const SourceRange&) const = default;
};

enum class Severity { kError, kWarning };
std::string_view Name(Severity severity);

struct Diagnostic {
  Severity severity = Severity::kError;
  std::optional<SourceRange> where;  // Absent when it is about the file as a whole.
  std::string message;
  std::string hint;
  bool operator==(const Diagnostic&) const = default;
};

// Both count from 1, and a column is a character, not a byte. Both are 0 for the file as a whole.
struct LocatedDiagnostic : Diagnostic {
  size_t line = 0;
  size_t column = 0;
};

// The diagnostics of one file, with the text that they point into.
class Diagnostics {
 public:
  // Any more are only counted.
  static constexpr size_t kMaxKept = 1000;

  explicit Diagnostics(std::string file_name = {}, std::string text = {});

  void Add(Diagnostic diagnostic);
  void AddError(std::optional<SourceRange> where, std::string message, std::string hint = {});

  bool empty() const { return kept_.empty(); }
  bool has_errors() const { return errors_ > 0; }
  size_t error_count() const { return errors_; }
  size_t omitted() const { return omitted_; }
  const std::string& file_name() const;
  const std::string& text() const;
  size_t LineOf(const SourceRange& range) const;

  // In the order of the file.
  std::vector<LocatedDiagnostic> Sorted() const;
  // Each as "file:line:column: error: message", the line itself, a caret and the hint. Safe for a terminal.
  std::string Format() const;

 private:
  struct Source;
  std::shared_ptr<const Source> source_;
  std::vector<Diagnostic> kept_;
  size_t errors_ = 0;
  size_t omitted_ = 0;
};

// A user's text for a message: in single quotes, on one line, clipped, and with the invisible spelt out.
std::string Quoted(std::string_view text);

}  // namespace slipway
