// Terraform's language, from 0.11 on. Literals are kept, and every other expression is only passed over.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::imports::hcl {

// Of one file, and of all that its references stand for.
inline constexpr size_t kMaxNodes = 500000;

struct Node {
  enum class Kind {
    kLiteral,
    kList,
    kMap,
    kBlock,      // Its children are its attributes and blocks.
    kTemplate,   // Its children are the pieces of the text.
    kReference,  // Names with dots between them, such as var.region.
    kOpaque,
  };

  Kind kind = Kind::kLiteral;
  std::string name;  // Its key or its block's type, if it is in a map or a block.
  size_t line = 0;   // That of the name, if it has one.
  doc::Value literal;
  std::vector<std::string> words;  // The labels of a block, or the names of a reference.
  std::string what;                // Of an opaque one, such as "a call of file()".
  std::vector<Node> children;
};

enum class Syntax {
  kNative,
  kJsonValues,         // A .tfvars.json file, whose strings are only text.
  kJsonConfiguration,  // A .tf.json file. Its modules, variables and locals become blocks.
};

Syntax SyntaxOf(std::string_view file_name);

// The file as one block. `text` is as ReadText gives it. An error has the line and the column, and shows
// no value, since any may be a secret.
Result<Node> Parse(std::string_view text, const std::string& file_name, Syntax syntax = Syntax::kNative);

}  // namespace slipway::imports::hcl
