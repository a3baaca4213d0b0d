#include "import/hcl/syntax.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "import/hcl/cursor.h"
#include "import/input.h"

namespace slipway::imports::hcl {
namespace {

using Kind = Node::Kind;

// Longer ones first.
constexpr std::string_view kOperators[] = {"==", "!=", "<=", ">=", "&&", "||", "<",
                                           ">",  "+",  "-",  "*",  "/",  "%"};

Node Opaque(size_t line, std::string what) {
  return {.kind = Kind::kOpaque, .line = line, .what = std::move(what)};
}

// Text and the expressions in it, as they are read.
class Template {
 public:
  explicit Template(size_t line) : line_(line) {}

  std::string& text() { return text_; }

  void Add(Node piece) {
    Flush();
    pieces_.push_back(std::move(piece));
  }

  // Where a heredoc's line starts with that much white space.
  void MarkIndent(size_t width) { indents_.push_back({pieces_.size(), text_.size(), width}); }

  Node Finish() && {
    Flush();
    if (pieces_.empty()) return {.line = line_, .literal = ""};
    // "${x}" is x, whatever its type.
    if (pieces_.size() == 1) return std::move(pieces_[0]);
    return {.kind = Kind::kTemplate, .line = line_, .children = std::move(pieces_)};
  }

  // Takes the least of the marked indents off each.
  void Unindent() {
    if (indents_.empty()) return;
    const size_t least = std::ranges::min(indents_, {}, &Indent::width).width;
    if (least == 0) return;
    Flush();
    for (auto indent = indents_.begin(); indent != indents_.end();) {
      const size_t piece = indent->piece;
      const std::string& whole = pieces_[piece].literal.text();
      std::string kept;
      size_t from = 0;
      for (; indent != indents_.end() && indent->piece == piece; ++indent) {
        kept.append(whole, from, indent->offset - from);
        from = indent->offset + least;
      }
      pieces_[piece].literal = kept.append(whole, from);
    }
  }

 private:
  struct Indent {
    size_t piece;
    size_t offset;
    size_t width;
  };

  void Flush() {
    if (!text_.empty()) pieces_.push_back({.line = line_, .literal = std::exchange(text_, "")});
  }

  size_t line_;
  std::string text_;
  std::vector<Node> pieces_;
  std::vector<Indent> indents_;
};

class Parser {
 public:
  Parser(std::string_view text, const std::string& file_name, Syntax syntax)
      : in_(text, file_name), syntax_(syntax) {}

  Result<Node> File() && {
    Node file{.kind = Kind::kBlock};
    if (syntax_ == Syntax::kNative) {
      Body(file);
      if (!in_.at_end()) in_.Fail("this '}' closes nothing");
    } else {
      in_.Skip(true);
      const size_t start = in_.offset();
      Node object = Term(true);
      if (object.kind != Kind::kMap) in_.FailAt(start, "expected a JSON object");
      file.children = std::move(object.children);
      in_.Skip(true);
      if (!in_.at_end()) in_.Fail("expected the end of the file");
    }
    if (in_.failure()) return *in_.failure();
    return file;
  }

 private:
  // Counts one level of nesting for as long as it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser) : parser_(parser) {
      if (++parser.depth_ > kMaxInputDepth)
        parser.in_.Fail(fmt::format("this is nested more than {} deep", kMaxInputDepth));
      parser.Count();
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  void Count() {
    if (++nodes_ > kMaxNodes) in_.Fail(fmt::format("the file holds more than {} keys and values", kMaxNodes));
  }

  void Close(std::string_view bracket, size_t opened, std::string_view expected) {
    in_.Skip(true);
    if (in_.Take(bracket)) return;
    if (in_.at_end()) return in_.FailAt(opened, "this bracket is not closed");
    in_.Fail(fmt::format("expected {}", expected));
  }

  // Up to a '}' or the end of the file.
  void Body(Node& block) {
    std::map<std::string, size_t> lines;
    for (in_.Skip(true); !in_.at_end() && in_.Peek() != '}'; in_.Skip(true)) {
      const size_t start = in_.offset();
      Node item = Item();
      if (item.kind != Kind::kBlock) {
        const auto [first, added] = lines.emplace(item.name, item.line);
        if (!added)
          in_.FailAt(start, fmt::format("this name already has a value, on line {}", first->second));
        EndOfItem();
      } else {
        in_.Skip(false);
        in_.Take(",");
      }
      block.children.push_back(std::move(item));
    }
  }

  // Terraform 0.11 also took commas between the attributes of a block.
  void EndOfItem() {
    in_.Skip(false);
    if (!in_.at_end() && in_.Peek() != '\n' && in_.Peek() != '}' && !in_.Take(","))
      in_.Fail("expected the end of the line; text needs double quotes");
  }

  Node Item() {
    const size_t line = in_.line();
    std::string name = Label("a name");
    in_.Skip(false);
    Node item = in_.Take("=") ? Expression(false) : Block();
    item.name = std::move(name);
    item.line = line;
    return item;
  }

  Node Block() {
    const Nested nested(*this);
    Node block{.kind = Kind::kBlock};
    for (; in_.Peek() == '"' || in_.AtName(); in_.Skip(false)) block.words.push_back(Label("a label"));
    if (block.words.size() > kMaxInputDepth) in_.Fail("this block has too many labels");
    const size_t opened = in_.offset();
    in_.Skip(true);
    if (!in_.Take("{")) in_.FailAt(opened, block.words.empty() ? "expected '=' or '{'" : "expected '{'");
    Body(block);
    Close("}", opened, "'}'");
    return block;
  }

  // Terraform 0.11 took quotes and dots in the name of an attribute.
  std::string Label(std::string_view what) {
    Count();
    const size_t start = in_.offset();
    if (in_.Peek() == '"') {
      const Node quoted = Quoted();
      if (!quoted.literal.is_text())
        in_.FailAt(start, fmt::format("{} cannot have an expression in it", what));
      return quoted.literal.text();
    }
    std::string name(in_.TakeName());
    if (name.empty()) in_.Fail(fmt::format("expected {}", what));
    while (in_.Take(".")) name.append(".").append(in_.TakeName());
    return name;
  }

  // Within brackets, an expression may go on in the next line. Operators need no precedence, since no
  // operation is carried out.
  Node Expression(bool newlines) {
    const Nested nested(*this);
    Node first = Operand(newlines);
    for (in_.Skip(newlines); true; in_.Skip(newlines)) {
      if (in_.Take("?")) {
        Expression(newlines);
        if (!in_.Take(":")) in_.Fail("expected the ':' of a condition");
        first = Opaque(first.line, "a condition");
      } else if (std::ranges::any_of(kOperators, [&](std::string_view sign) { return in_.Take(sign); })) {
        if (first.what != "a condition") first = Opaque(first.line, "a calculation");
      } else {
        return first;
      }
      Operand(newlines);
    }
  }

  Node Operand(bool newlines) {
    std::string signs;
    for (in_.Skip(newlines); in_.Peek() == '-' || in_.Peek() == '!'; in_.Skip(newlines)) {
      signs += in_.Peek();
      in_.Advance(1);
    }
    Node operand = Term(newlines);
    Steps(operand, newlines);
    if (signs.empty()) return operand;
    if (signs == "-" && operand.literal.is_integer()) {
      operand.literal = -operand.literal.integer();
    } else if (signs == "-" && operand.literal.is_real()) {
      operand.literal = -operand.literal.real();
    } else {
      return Opaque(operand.line, "a calculation");
    }
    return operand;
  }

  // Attributes, indexes and splats.
  void Steps(Node& operand, bool newlines) {
    for (in_.Skip(newlines); true; in_.Skip(newlines)) {
      const size_t opened = in_.offset();
      if (in_.Take("[")) {
        in_.Skip(true);
        if (!in_.Take("*")) Expression(true);
        Close("]", opened, "']'");
      } else if (in_.rest().starts_with("...") || !in_.Take(".")) {
        return;
      } else if (in_.Skip(newlines); in_.AtName()) {
        Count();
        const std::string_view name = in_.TakeName();
        if (operand.kind == Kind::kReference) {
          operand.words.emplace_back(name);
          continue;
        }
      } else if (in_.AtDigit()) {
        if (operand.literal.is_real() || operand.literal.is_integer())
          in_.FailAt(opened, "a number has one dot; an address or a version needs double quotes");
        in_.TakeNumber();
      } else if (!in_.Take("*")) {
        in_.Fail("expected a name after the dot");
      }
      if (operand.kind != Kind::kOpaque) operand = Opaque(operand.line, "an item of a list or a map");
    }
  }

  Node Term(bool newlines) {
    Count();
    const size_t line = in_.line();
    const size_t opened = in_.offset();
    if (in_.Peek() == '"') return Quoted();
    if (in_.Take("<<")) return Heredoc(opened);
    if (in_.Peek() == '[') return List();
    if (in_.Peek() == '{') return Map();
    if (in_.AtDigit()) return {.line = line, .literal = in_.TakeNumber()};
    if (in_.AtName()) return NameOrCall(newlines);
    if (in_.Take("(")) {
      Node inner = Expression(true);
      Close(")", opened, "')'");
      return inner;
    }
    const bool other_quotes = in_.Peek() == '\'' || in_.rest().starts_with("\u201c");
    in_.Fail(other_quotes ? "text needs straight double quotes" : "expected a value");
    return {};
  }

  Node NameOrCall(bool newlines) {
    const size_t line = in_.line();
    std::string name(in_.TakeName());
    while (in_.Take("::")) name.append("::").append(in_.TakeName());
    in_.Skip(newlines);
    const size_t opened = in_.offset();
    if (in_.Take("(")) {
      Items(')');
      in_.Take("...");
      Close(")", opened, "',' or ')'");
      return Opaque(line, fmt::format("a call of {}()", name));
    }
    if (name == "true" || name == "false") return {.line = line, .literal = name == "true"};
    if (name == "null") return {.line = line};
    return {.kind = Kind::kReference, .line = line, .words = {std::move(name)}};
  }

  std::vector<Node> Items(char end) {
    std::vector<Node> items;
    for (in_.Skip(true); !in_.at_end() && in_.Peek() != end; in_.Skip(true)) {
      items.push_back(Expression(true));
      if (!in_.Take(",")) break;
    }
    return items;
  }

  Node List() {
    Node list{.kind = Kind::kList, .line = in_.line()};
    const size_t opened = in_.offset();
    in_.Advance(1);
    in_.Skip(true);
    if (in_.TakeKeyword("for")) return For(list.line, opened, "]");
    list.children = Items(']');
    Close("]", opened, "',' or ']'");
    return list;
  }

  Node Map() {
    Node map{.kind = Kind::kMap, .line = in_.line()};
    const size_t opened = in_.offset();
    in_.Advance(1);
    in_.Skip(true);
    if (in_.TakeKeyword("for")) return For(map.line, opened, "}");
    bool computed = false;
    std::map<std::string, size_t> positions;
    const bool json = syntax_ != Syntax::kNative;
    for (; !in_.at_end() && in_.Peek() != '}'; in_.Skip(true)) {
      const size_t line = in_.line();
      const std::optional<std::string> key = Key(json);
      // Terraform 0.11 wrote a map within a map like a block.
      if (in_.Peek() != '{' && !in_.Take("=") && !in_.Take(":")) in_.Fail("expected '=' or ':'");
      Node value = Expression(json);
      EndOfItem();
      computed = computed || !key;
      value.name = key.value_or("");
      value.line = line;
      // As in Terraform, the last one wins.
      const auto [position, added] = positions.emplace(value.name, map.children.size());
      (added ? map.children.emplace_back() : map.children[position->second]) = std::move(value);
    }
    Close("}", opened, "'}'");
    return computed ? Opaque(map.line, "a map with a computed key") : std::move(map);
  }

  // nullopt if it is computed.
  std::optional<std::string> Key(bool newlines) {
    const bool bare = in_.AtName();
    const Node key = Expression(newlines);
    if (key.kind == Kind::kReference && bare) return Join(key.words, ".");
    if (key.kind != Kind::kLiteral) return std::nullopt;
    return key.literal.is_null() ? "null" : TextOf(key.literal);
  }

  // What follows the word "for", up to the collection's end.
  void ForHead() {
    do {
      in_.Skip(true);
      if (in_.TakeName().empty()) in_.Fail("expected a name after 'for'");
      in_.Skip(true);
    } while (in_.Take(","));
    if (!in_.TakeKeyword("in")) in_.Fail("expected 'in'");
    Expression(true);
  }

  Node For(size_t line, size_t opened, std::string_view bracket) {
    ForHead();
    if (!in_.Take(":")) in_.Fail("expected ':'");
    Expression(true);
    if (in_.Take("=>")) Expression(true);
    in_.Take("...");
    in_.Skip(true);
    if (in_.TakeKeyword("if")) Expression(true);
    Close(bracket, opened, fmt::format("'{}'", bracket));
    return Opaque(line, "a for expression");
  }

  Node Quoted() {
    const size_t opened = in_.offset();
    const size_t line = in_.line();
    Template pieces(line);
    in_.Advance(1);
    while (!in_.Take("\"")) {
      if (in_.at_end() || in_.Peek() == '\n') {
        in_.FailAt(opened, "this text is not closed in its line");
        break;
      }
      if (in_.Take("\\")) {
        in_.TakeEscape(pieces.text());
      } else if (syntax_ == Syntax::kNative) {
        Piece(pieces);
      } else {
        pieces.text() += in_.Peek();
        in_.Advance(1);
      }
    }
    if (syntax_ == Syntax::kJsonConfiguration) return JsonTemplate(pieces.text(), line);
    return std::move(pieces).Finish();
  }

  // JSON's escapes come off before the template is read.
  Node JsonTemplate(const std::string& text, size_t line) {
    Parser inner(text, "", Syntax::kNative);
    inner.depth_ = depth_;
    inner.nodes_ = nodes_;
    Template pieces(line);
    while (!inner.in_.at_end()) inner.Piece(pieces);
    nodes_ = inner.nodes_;
    Node whole = inner.in_.failure() ? Opaque(line, "a template") : std::move(pieces).Finish();
    whole.line = line;
    return whole;
  }

  Node Heredoc(size_t opened) {
    Template pieces(in_.line());
    const bool indented = in_.Take("-");
    const std::string_view marker = in_.TakeName();
    while (in_.Take(" ") || in_.Take("\t")) continue;
    if (marker.empty() || !in_.Take("\n"))
      in_.FailAt(opened, "expected a word and the end of the line after '<<'");
    while (true) {
      const std::string_view line = in_.rest().substr(0, in_.rest().find('\n'));
      if (Trim(line) == marker) {
        in_.Advance(line.size());
        break;
      }
      if (in_.at_end()) {
        in_.FailAt(opened, "this heredoc is not closed: no line has its word alone");
        break;
      }
      if (const size_t indent = line.find_first_not_of(" \t"); indented && indent != std::string_view::npos)
        pieces.MarkIndent(indent);
      while (!in_.at_end() && in_.Peek() != '\n') Piece(pieces);
      if (in_.Take("\n")) pieces.text() += '\n';
    }
    if (in_.failure()) return {};
    pieces.Unindent();
    return std::move(pieces).Finish();
  }

  // One byte of a template, or one of its expressions or directives.
  void Piece(Template& pieces) {
    const char first = in_.Peek();
    const bool special = first == '$' || first == '%';
    if (special && in_.Peek(1) == first && in_.Peek(2) == '{') {
      pieces.text() += {first, '{'};
      return in_.Advance(3);
    }
    if (!special || in_.Peek(1) != '{') {
      pieces.text() += first;
      return in_.Advance(1);
    }
    const size_t opened = in_.offset();
    const size_t line = in_.line();
    in_.Advance(2);
    const bool strips_before = in_.Take("~");
    Node piece = first == '$' ? Expression(true) : Directive();
    const bool strips_after = in_.Take("~");
    Close("}", opened, "'}'");
    pieces.Add(strips_before || strips_after ? Opaque(line, "a template") : std::move(piece));
  }

  Node Directive() {
    const Nested nested(*this);
    const size_t line = in_.line();
    in_.Skip(true);
    if (in_.TakeKeyword("if")) {
      Expression(true);
    } else if (in_.TakeKeyword("for")) {
      ForHead();
    } else if (!in_.TakeKeyword("else") && !in_.TakeKeyword("endif") && !in_.TakeKeyword("endfor")) {
      in_.Fail("expected a directive after '%{'; write '%%{' for the text");
    }
    in_.Skip(true);
    return Opaque(line, "a template");
  }

  Cursor in_;
  Syntax syntax_;
  size_t depth_ = 0;
  size_t nodes_ = 0;
};

// JSON writes a block's labels as the keys of nested objects, and several blocks as a list.
void AddJsonBlocks(Node node, const std::string& type, std::vector<std::string> labels, size_t label_count,
                   Node& file) {
  if (node.kind == Kind::kList) {
    for (Node& item : node.children) AddJsonBlocks(std::move(item), type, labels, label_count, file);
  } else if (labels.size() < label_count) {
    labels.emplace_back();
    for (Node& member : node.children) {
      labels.back() = member.name;
      AddJsonBlocks(std::move(member), type, labels, label_count, file);
    }
  } else if (node.kind == Kind::kMap) {
    std::erase_if(node.children, [](const Node& member) { return member.name == "//"; });
    file.children.push_back({.kind = Kind::kBlock,
                             .name = type,
                             .line = node.line,
                             .words = std::move(labels),
                             .children = std::move(node.children)});
  }
}

}  // namespace

Syntax SyntaxOf(std::string_view file_name) {
  if (file_name.ends_with(".tf.json")) return Syntax::kJsonConfiguration;
  return file_name.ends_with(".json") ? Syntax::kJsonValues : Syntax::kNative;
}

Result<Node> Parse(std::string_view text, const std::string& file_name, Syntax syntax) {
  TRY_ASSIGN(Node parsed, Parser(text, file_name, syntax).File());
  if (syntax != Syntax::kJsonConfiguration) return parsed;
  Node file{.kind = Kind::kBlock};
  for (Node& member : parsed.children) {
    const std::string type = member.name;
    const size_t labels = type == "resource" || type == "data"      ? 2
                          : type == "locals" || type == "terraform" ? 0
                                                                    : 1;
    AddJsonBlocks(std::move(member), type, {}, labels, file);
  }
  return file;
}

}  // namespace slipway::imports::hcl
