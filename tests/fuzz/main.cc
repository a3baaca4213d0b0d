// libFuzzer's way into the targets. It leaves the flags with two dashes to us:
//
//   fuzz --list
//   fuzz --target=NAME [--seeds=FOLDER] [libFuzzer's flags] FOLDER... | FILE...

#include <cstdlib>
#include <fstream>
#include <span>

#include "doc/json.h"
#include "doc/yaml.h"
#include "fuzz/target.h"
#include "fuzz/tree_mutation.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

namespace slipway::fuzz {
namespace {

struct Session {
  Target target{};
  std::vector<doc::Value> donors;
};

Session& TheSession() {
  static Session session;
  return session;
}

doc::Value TreeOf(std::string_view text) {
  if (text.starts_with('{') || text.starts_with('[')) return doc::ParseJson(text).ValueOr({});
  return text.empty() || text.front() < ' ' ? doc::Value() : doc::ParseYaml(text).ValueOr({});
}

void MutateBytes(std::string& text) {
  const size_t size = text.size();
  text.resize(size + 32);
  text.resize(LLVMFuzzerMutate(text.data(), size, text.size()));
}

void Start(std::span<char*> arguments) {
  Session& session = TheSession();
  std::string seed_folder;
  for (const std::string_view argument : arguments) {
    if (argument.starts_with("--seeds=")) seed_folder = argument.substr(argument.find('=') + 1);
    for (const Target& target : AllTargets()) {
      if (argument == "--list") fmt::print("{}\n", target.name);
      if (argument == fmt::format("--target={}", target.name)) session.target = target;
    }
    if (argument == "--list") std::exit(0);
  }
  Require(session.target.run != nullptr, "--target names one of --list");
  size_t count = 0;
  for (const std::string& seed : session.target.seeds()) {
    if (!seed_folder.empty()) std::ofstream(fmt::format("{}/{}", seed_folder, ++count)) << seed;
    if (session.target.tree_share == 0) continue;
    if (doc::Value tree = TreeOf(seed); !tree.is_null()) session.donors.push_back(std::move(tree));
  }
}

size_t Mutate(char* data, size_t size, size_t max_size, unsigned seed) {
  const Session& session = TheSession();
  doc::Value tree = seed % 100 < session.target.tree_share ? TreeOf({data, size}) : doc::Value();
  if (!tree.is_map() && !tree.is_list()) return LLVMFuzzerMutate(data, size, max_size);
  MutateTree(tree, session.donors[seed / 100 % session.donors.size()], seed, MutateBytes);
  const std::string text = *data == '{' || *data == '[' ? doc::ToJson(tree) : doc::ToYaml(tree);
  return text.size() <= max_size ? text.copy(data, max_size) : size;
}

}  // namespace
}  // namespace slipway::fuzz

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  slipway::fuzz::Start({*arguments, static_cast<size_t>(*count)});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  return slipway::fuzz::Mutate(data, size, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  slipway::fuzz::TheSession().target.run({data, size});
  return 0;
}
