#include "doc/yaml_events.h"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>
#include <vector>

#include "base/utf8.h"

namespace slipway::doc {
namespace {

constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
// libyaml compares each of these directives with all before it.
constexpr size_t kMaxTagDirectives = 100;

std::string FromUtf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t character = unit(at);
    if (character >> 10 == 0xd800 >> 10 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0xdc00 >> 10) {
      at += 2;
      character = 0x10000 + ((character & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    AppendUtf8(text, character);
  }
  if (bytes.size() % 2 != 0) text += '\xff';
  return text;
}

std::string Text(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// libyaml's words for a mistake, and ours.
struct Explanation {
  std::string_view problem;
  std::string_view context;
  std::string_view message;
  std::string_view hint;
  bool at_context = false;  // The mistake is where the construct began, not where the parser gave up.
};

constexpr std::string_view kAlignHint =
    "line it up with the keys or list items beside it, and quote a value that holds punctuation";
constexpr std::string_view kQuoteHint = "if it is part of a value, put the value in quotes";

constexpr std::array kExplanations = std::to_array<Explanation>({
    {"", "quoted scalar", "this quote is never closed", "add the closing quote", true},
    {"could not find expected ':'", "", "this is not 'key: value'", "put a colon and a space after the key",
     true},
    {"mapping values are not allowed", "", "unexpected ':'",
     "check the indentation and the colons of this line and the one before; quote a value that holds ': '"},
    {"did not find expected key", "", "unexpected indentation or text", kAlignHint},
    {"did not find expected '-'", "", "unexpected indentation or text", kAlignHint},
    {"did not find expected <document start>", "", "unexpected indentation or text", kAlignHint},
    {"block sequence entries are not allowed", "", "a list cannot start here",
     "put each '-' on a line of its own"},
    {"did not find expected ',' or ']'", "", "this '[' is not closed, or a comma is missing",
     "write a list as [a, b]", true},
    {"did not find expected ',' or '}'", "", "this '{' is not closed, or a comma is missing",
     "write a map as {a: 1, b: 2}", true},
    {"", "scanning an alias", "'*' starts an alias in YAML", kQuoteHint, true},
    {"", "scanning an anchor", "'&' starts an anchor in YAML", kQuoteHint, true},
    {"cannot start any token", "", "a value cannot start with this character", kQuoteHint},
    {"found unexpected ':'", "", "unexpected ':'", kQuoteHint},
});

}  // namespace

std::string DecodeYamlText(std::string_view bytes) {
  std::string converted;
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    converted = FromUtf16(bytes, bytes[0] == '\xfe');
    bytes = converted;
  }
  bytes = WithoutByteOrderMark(bytes);
  std::string text;
  text.reserve(bytes.size());
  for (size_t end = bytes.find('\r'); end != std::string_view::npos; end = bytes.find('\r')) {
    text += bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    if (!bytes.starts_with('\n')) text += '\n';
  }
  text += bytes;
  return text;
}

class YamlEvents::Parser {
 public:
  explicit Parser(Diagnostics& diagnostics) : diagnostics_(diagnostics), text_(diagnostics.text()) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.data()),
                                 text_.size());
    if (std::any_of(text_.begin(), text_.end(), IsUtf8Continuation)) {
      for (size_t i = 0; i < text_.size(); ++i) {
        if (!IsUtf8Continuation(text_[i])) character_starts_.push_back(static_cast<std::uint32_t>(i));
      }
    }
    for (size_t at = text_.find("%TAG"); at != std::string::npos; at = text_.find("%TAG", at + 1)) {
      ++tag_directives_;
    }
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { yaml_parser_delete(&parser_); }

  std::optional<YamlEvent> Next() {
    if (tag_directives_ > kMaxTagDirectives) {
      diagnostics_.AddError(std::nullopt, fmt::format("more than {} %TAG directives", kMaxTagDirectives));
      return std::nullopt;
    }
    std::optional<YamlEvent> event;
    while (!event) {
      yaml_event_t raw;
      if (yaml_parser_parse(&parser_, &raw) == 0) {
        diagnostics_.Add(parser_.error == YAML_READER_ERROR ? EncodingError() : SyntaxError());
        return std::nullopt;
      }
      event = Convert(raw);
      yaml_event_delete(&raw);
    }
    return event;
  }

 private:
  // A mark counts characters.
  size_t Offset(const yaml_mark_t& mark) const {
    if (character_starts_.empty()) return std::min(mark.index, text_.size());
    return mark.index < character_starts_.size() ? character_starts_[mark.index] : text_.size();
  }

  SourceRange CharacterAt(size_t offset) const {
    std::string_view rest = std::string_view(text_).substr(std::min(offset, text_.size()));
    if (!rest.empty()) TakeUtf8(rest);
    return {offset, text_.size() - rest.size()};
  }

  // nullopt for the start of the stream and the bounds of a document.
  std::optional<YamlEvent> Convert(const yaml_event_t& raw) const {
    using enum YamlEvent::Kind;
    const SourceRange where{Offset(raw.start_mark), Offset(raw.end_mark)};
    switch (raw.type) {
      case YAML_SCALAR_EVENT:
        return YamlEvent{
            .kind = kScalar,
            .where = where,
            .text = {reinterpret_cast<const char*>(raw.data.scalar.value), raw.data.scalar.length},
            .anchor = Text(raw.data.scalar.anchor),
            .tag = Text(raw.data.scalar.tag),
            .plain = raw.data.scalar.style == YAML_PLAIN_SCALAR_STYLE};
      case YAML_ALIAS_EVENT:
        return YamlEvent{.kind = kAlias, .where = where, .anchor = Text(raw.data.alias.anchor)};
      case YAML_SEQUENCE_START_EVENT:
        return YamlEvent{.kind = kListStart,
                         .where = where,
                         .anchor = Text(raw.data.sequence_start.anchor),
                         .tag = Text(raw.data.sequence_start.tag)};
      case YAML_MAPPING_START_EVENT:
        return YamlEvent{.kind = kMapStart,
                         .where = where,
                         .anchor = Text(raw.data.mapping_start.anchor),
                         .tag = Text(raw.data.mapping_start.tag)};
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return YamlEvent{.kind = kEnd, .where = where};
      case YAML_STREAM_END_EVENT:
      case YAML_NO_EVENT:
        return YamlEvent{.kind = kStreamEnd, .where = where};
      default:
        return std::nullopt;
    }
  }

  Diagnostic EncodingError() const {
    // libyaml points at the byte that gave the mistake away, which may be after the one that is wrong.
    for (std::string_view rest = text_; !rest.empty();) {
      const size_t offset = text_.size() - rest.size();
      if (offset > parser_.problem_offset) break;
      if (!TakeUtf8(rest)) {
        return {.where = CharacterAt(offset),
                .message = "this is not valid UTF-8",
                .hint = "save the file as UTF-8"};
      }
    }
    const SourceRange where = CharacterAt(parser_.problem_offset);
    if (parser_.problem_value == 0) {
      return {.where = where,
              .message = "a NUL byte is not allowed",
              .hint = "save the file as UTF-8; UTF-16 is read only with a byte-order mark"};
    }
    return {.where = where,
            .message = fmt::format("the control character U+{:04X} is not allowed", parser_.problem_value),
            .hint = "remove it"};
  }

  // Text copied from a web page has them, and the parser often stumbles only on the next line.
  std::optional<size_t> NoBreakSpaceNear(size_t offset) const {
    const auto line_start = [&](size_t at) { return at == 0 ? 0 : text_.rfind('\n', at - 1) + 1; };
    const size_t this_line = line_start(offset);
    const size_t space = text_.find(kNoBreakSpace, this_line == 0 ? 0 : line_start(this_line - 1));
    if (space >= std::min(text_.find('\n', offset), text_.size())) return std::nullopt;
    // In a comment or in quotes it does no harm.
    if (text_.find_first_of("#'\"", line_start(space)) < space) return std::nullopt;
    return space;
  }

  Diagnostic SyntaxError() const {
    const std::string_view problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
    const std::string_view context = parser_.context != nullptr ? parser_.context : "";
    const auto has = [](std::string_view text, std::string_view part) {
      return text.find(part) != std::string_view::npos;
    };
    const SourceRange where = CharacterAt(Offset(parser_.problem_mark));
    if (text_[where.begin] == '\t') {
      return {.where = where, .message = "YAML does not allow a tab here", .hint = "indent with spaces"};
    }
    if (std::string_view(text_).substr(where.begin).starts_with("```")) {
      return {.where = where,
              .message = "this is a Markdown fence, not YAML",
              .hint = "remove the lines with ```"};
    }
    if (const std::optional<size_t> space = NoBreakSpaceNear(where.begin)) {
      return {.where = CharacterAt(*space),
              .message = "this is a no-break space",
              .hint = "type an ordinary space"};
    }
    if (has(problem, "escape") || has(problem, "hexdecimal")) {
      return {.where = where,
              .message = "unknown escape in double quotes",
              .hint = "use single quotes, in which a backslash is an ordinary character"};
    }
    for (const Explanation& known : kExplanations) {
      if (!has(problem, known.problem) || !has(context, known.context)) continue;
      return {.where = known.at_context ? CharacterAt(Offset(parser_.context_mark)) : where,
              .message = std::string(known.message),
              .hint = std::string(known.hint)};
    }
    return {.where = where,
            .message = fmt::format("invalid YAML: {}", problem),
            .hint = "check the brackets and the indentation, and quote a value that holds punctuation"};
  }

  Diagnostics& diagnostics_;
  const std::string& text_;
  std::vector<std::uint32_t> character_starts_;  // Empty when each character is one byte.
  size_t tag_directives_ = 0;
  yaml_parser_t parser_{};
};

YamlEvents::YamlEvents(Diagnostics& diagnostics) : parser_(std::make_unique<Parser>(diagnostics)) {}
YamlEvents::~YamlEvents() = default;
std::optional<YamlEvent> YamlEvents::Next() { return parser_->Next(); }

}  // namespace slipway::doc
