// libyaml's parser, with byte offsets for positions and errors that say what to do.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.h"

namespace slipway::doc {

// UTF-8, or UTF-16 with a mark, as UTF-8 without a mark and with LF line endings. What is malformed stays
// malformed, for the parser to point at.
std::string DecodeYamlText(std::string_view bytes);

struct YamlEvent {
  enum class Kind { kScalar, kAlias, kListStart, kMapStart, kEnd, kStreamEnd };
  Kind kind = Kind::kStreamEnd;
  SourceRange where;
  std::string text;
  std::string anchor;  // That the node defines, or that the alias names.
  std::string tag;
  bool plain = false;
};

class YamlEvents {
 public:
  // Parses the text of `diagnostics`, which must outlive this.
  explicit YamlEvents(Diagnostics& diagnostics);
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  ~YamlEvents();

  // nullopt once it has reported a syntax error.
  std::optional<YamlEvent> Next();

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace slipway::doc
