// Usage: hcl-as-json FILE...
// Prints what the HCL reader makes of each file, as a line of JSON, for compare.mjs.
#include <fmt/core.h>

#include <span>

#include "doc/json.h"
#include "import/hcl/scope.h"

namespace slipway::imports {
namespace {

doc::Value ValueOf(const Input& input) {
  if (input.kind == Input::Kind::kScalar) return input.scalar;
  if (input.kind == Input::Kind::kOpaque) return doc::Object({{"(opaque)", input.why_opaque}});
  doc::Value whole = input.kind == Input::Kind::kList ? doc::Array() : doc::Object();
  for (const Input& child : input.children) {
    if (whole.is_list()) {
      whole.Append(ValueOf(child));
    } else {
      whole.Set(child.name, ValueOf(child));
    }
  }
  return whole;
}

// In hcl2json's shape: under its type and labels, each block is an item of a list.
Result<doc::Value> BodyOf(const hcl::Node& block, const std::string& file) {
  doc::Value body = doc::Object();
  for (const hcl::Node& node : block.children) {
    doc::Value* place = &body.Member(node.name);
    if (node.kind == hcl::Node::Kind::kBlock) {
      for (const std::string& label : node.words) place = &place->Member(label);
      TRY_ASSIGN(doc::Value inner, BodyOf(node, file));
      place->Append(std::move(inner));
    } else {
      TRY_ASSIGN(const Input input, hcl::Scope().Evaluate(node, file));
      *place = ValueOf(input);
    }
  }
  return body;
}

Result<doc::Value> Read(const std::string& path) {
  TRY_ASSIGN(const std::string text, ReadText(path));
  TRY_ASSIGN(const hcl::Node file, hcl::Parse(text, path));
  return BodyOf(file, path);
}

}  // namespace
}  // namespace slipway::imports

int main(int count, char** arguments) {
  using slipway::doc::Object;
  for (const char* path : std::span(arguments + 1, arguments + count)) {
    const auto read = slipway::imports::Read(path);
    fmt::print("{}\n",
               ToJson(read.ok() ? Object({{"body", *read}}) : Object({{"error", read.error().message}})));
  }
}
