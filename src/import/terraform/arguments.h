// The values that a Terraform module is given, read as Terraform would convert them, and each accounted for.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/conversion.h"
#include "import/input.h"

namespace slipway::imports::terraform {

enum class Type {
  kText,
  kUrl,  // Unlike other text it may have a login in it, which the caller must take out.
  kFlag,
  kNumber,  // A whole one.
  kTexts,   // Nested lists are flattened, and a text alone is a list of one, as in Terraform 0.11.
  kList,    // Of anything, like a kMap. See Argument::Members.
  kMap,
  kSecret,  // Only whether it is empty is read, so an expression will do.
};

// One variable that the files give a value, and what has become of it.
struct Variable {
  Source source;
  Input input;
  std::set<std::string> looked_up;  // Such as "var.region".
  bool reported = false;
  bool lost_members = false;
  std::set<std::string, std::less<>> to;
};

// A variable or a member of one, whether the files have it or not. What they do not have is never reported:
// the tool's default then fills the key. What cannot be read is reported as such at once, and sets nothing.
class Argument {
 public:
  // Absent or null, it has the fallback.
  Argument(Conversion& conversion, Variable* variable, const Input* input, Source source, Type type,
           doc::Value fallback);

  // Whether the files have it, readable or not.
  bool given() const { return given_; }
  bool known() const { return !value_.is_null(); }
  bool unreadable() const { return given() && !known(); }
  // Terraform's modules take the empty text for "none".
  bool has_text() const { return !text().empty(); }
  const doc::Value& value() const { return value_; }
  const std::string& text() const { return value_.text(); }
  bool flag() const { return value_.flag(); }
  // Its key, if it is in a map.
  const std::string& name() const { return input_->name; }
  doc::Value ValueOrGap(std::string_view what) const { return known() ? value_ : Gap(what); }

  // Of a kList or a kMap.
  std::vector<Argument> Members(Type type) const;
  Argument Member(std::string_view name, Type type) const;
  // Reports each member of a kMap that is not among the words.
  void RefuseMembersBut(std::string_view words) const;

  // The note on a default is its comment in the cluster file.
  void To(std::string_view key, doc::Value value, std::string note = {}) const;
  // Its own value, unless that is empty text.
  void To(std::string_view key) const;
  // For a key that must be written out: its value, or else a gap.
  void ToOrGap(std::string_view key, std::string_view what, std::string default_comment = {}) const;
  void ToItem(std::string_view key, doc::Value item, std::string note = {}) const;
  void Used(std::string_view key, std::string note = {}) const;
  void Obsolete(std::string reason) const;
  void Unsupported(std::string reason) const;

 private:
  bool reportable() const { return given() && known(); }
  bool is_member() const { return input_ != &variable_->input; }
  void Record(std::string_view key) const;
  void Lose(std::string reason) const;

  Conversion* conversion_;
  Variable* variable_;
  const Input* input_;
  Source source_;
  bool given_;
  doc::Value value_;
};

// Variables that no value can carry over.
struct PassedOver {
  std::string_view names;  // With spaces between them.
  KeyStatus status;
  std::string_view reason;
};

class Arguments {
 public:
  // `module` is the label of the block, and empty for a file of variables.
  Arguments(Conversion& conversion, std::string module, std::vector<Variable> variables);

  const std::string& module() const { return module_; }
  const std::vector<Variable>& variables() const { return variables_; }
  // Any of the names, which have spaces between them.
  bool Has(std::string_view names) const;
  // Its text, with no report. Empty for anything else.
  std::string Peek(std::string_view name) const;

  Argument Take(std::string_view name, Type type, doc::Value fallback = {});
  // Those that have not been reported.
  void PassOver(std::span<const PassedOver> table);
  // Reports what is left as unknown to `tool`.
  void Finish(std::string_view tool);

 private:
  Conversion* conversion_;
  std::string module_;
  std::vector<Variable> variables_;
  std::set<std::string, std::less<>> taken_;
};

// What ends the reason of a variable that no importer has heard of.
inline constexpr std::string_view kUnknownVariable = "has no such variable, as far as Slipway knows";

}  // namespace slipway::imports::terraform
