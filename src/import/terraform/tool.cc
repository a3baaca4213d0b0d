#include "import/terraform/tool.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "import/hcl/scope.h"
#include "import/terraform/files.h"

namespace slipway::imports::terraform {
namespace {

using hcl::Node;

constexpr size_t kMostPools = 500;

constexpr PassedOver kMetaArguments[] = {
    {"source version providers depends_on", KeyStatus::kObsolete,
     "it tells Terraform how to load the module"},
    {"count for_each", KeyStatus::kUnsupported,
     "the module is imported once, however many Terraform makes of it"},
};

const Node* Child(const Node& block, std::string_view name) {
  const auto found = std::ranges::find(block.children, name, &Node::name);
  return found == block.children.end() ? nullptr : &*found;
}

// "module.web", "resource.aws_vpc.main".
Source SourceOf(const Item& item) {
  std::string key = item.node->name;
  for (const std::string& label : item.node->words) key.append(".").append(label);
  return {key, item.place};
}

// Adds the labels of the modules whose outputs the node names.
void FindModules(const Node& node, std::set<std::string>& modules) {
  if (node.kind == Node::Kind::kReference && node.words.size() > 1 && node.words[0] == "module")
    modules.insert(node.words[1]);
  for (const Node& child : node.children) FindModules(child, modules);
}

class Importer {
 public:
  Importer(const Tool& tool, const std::string& path, const Files& files)
      : tool_(tool),
        path_(path),
        files_(files),
        conversion_(fmt::format("the {} configuration {}", tool.name, path)) {}

  Result<Imported> Run() && {
    TRY_ASSIGN(const Item* module, ClusterModule());
    const std::vector<const Item*> pool_modules = PoolModules(module);
    if (pool_modules.size() > kMostPools)
      return Refused("{} has more than {} modules of workers", path_, kMostPools);
    has_modules_ = module != nullptr || !pool_modules.empty();
    Define();
    TRY_ASSIGN(Arguments cluster, module != nullptr ? ArgumentsOf(*module, false) : LooseArguments());
    std::vector<Arguments> pools;
    for (const Item* pool : pool_modules) {
      TRY_ASSIGN(Arguments arguments, ArgumentsOf(*pool, true));
      pools.push_back(std::move(arguments));
    }
    tool_.convert(conversion_, cluster, pools);
    Finish(cluster);
    for (Arguments& pool : pools) Finish(pool);
    ReportDefinitions();
    ReportBlocks();
    return conversion_.Finish();
  }

 private:
  static bool HasSource(const Item& module, std::string_view parts) {
    const Node* source = Child(*module.node, "source");
    return source != nullptr && std::ranges::any_of(Words(parts), [&](const std::string& part) {
             return source->literal.text().find(part) != std::string::npos;
           });
  }

  static bool HasVariable(const Item& module, std::string_view names) {
    return std::ranges::any_of(Words(names),
                               [&](const std::string& name) { return Child(*module.node, name) != nullptr; });
  }

  bool IsPool(const Item& module) const {
    return (HasSource(module, tool_.sources) || HasVariable(module, tool_.variables)) &&
           (HasSource(module, tool_.pool_source) || HasVariable(module, tool_.pool_variable));
  }

  // Null if there is none.
  Result<const Item*> ClusterModule() const {
    for (const bool by_source : {true, false}) {
      const Item* found = nullptr;
      for (const Item& module : files_.modules) {
        if (!module.own || IsPool(module) || (found != nullptr && found->node->words == module.node->words))
          continue;
        if (!(by_source ? HasSource(module, tool_.sources) : HasVariable(module, tool_.variables))) continue;
        if (found != nullptr) {
          return Refused("{}: {} is a second cluster, after {} at {}; name a file that has only one",
                         module.place.ToString(), Quoted(SourceOf(module).key), Quoted(SourceOf(*found).key),
                         found->place.ToString());
        }
        found = &module;
      }
      if (found != nullptr) return found;
    }
    return nullptr;
  }

  // A pool joins the cluster whose outputs it takes, whichever file it is in.
  std::vector<const Item*> PoolModules(const Item* cluster) const {
    std::vector<const Item*> pools;
    std::set<std::string> labels;
    for (const Item& module : files_.modules) {
      if (!IsPool(module)) continue;
      std::set<std::string> joins;
      if (const Node* link = Child(*module.node, tool_.pool_variable)) FindModules(*link, joins);
      const bool ours =
          cluster == nullptr || joins.empty() ? module.own : joins.contains(cluster->node->words[0]);
      if (ours && labels.insert(module.node->words[0]).second) pools.push_back(&module);
    }
    return pools;
  }

  void Define() {
    for (const Item& local : files_.locals) scope_.Define("local." + local.node->name, *local.node);
    for (const Item& declaration : files_.declarations) {
      const std::string name = "var." + declaration.node->words[0];
      if (const Node* fallback = Child(*declaration.node, "default")) scope_.Define(name, *fallback);
      const Node* sensitive = Child(*declaration.node, "sensitive");
      if (sensitive != nullptr && TextOf(sensitive->literal) != "false")
        scope_.Hide(name, "which is sensitive");
      if (!files_.broken.empty())
        scope_.Hide(name, fmt::format("which {} may set, and that cannot be read", files_.broken[0]));
    }
    for (const Item& value : files_.values) scope_.Define("var." + value.node->name, *value.node);
  }

  // A later item of a name wins over an earlier one.
  Result<std::vector<Variable>> Evaluate(const std::vector<Item>& items, const std::string& prefix) {
    std::vector<Variable> variables;
    std::map<std::string, size_t> positions;
    for (const Item& item : items) {
      const bool declared = item.node->name == "variable" && item.node->words.size() == 1;
      const Node* fallback = declared ? Child(*item.node, "default") : nullptr;
      const std::string& name = fallback != nullptr ? item.node->words[0] : item.node->name;
      Variable variable{.source = {prefix + name, item.place}};
      TRY_ASSIGN(variable.input,
                 scope_.Evaluate(fallback != nullptr ? *fallback : *item.node, item.place.file));
      variable.input.name = name;
      variable.looked_up = scope_.looked_up();
      const auto [position, added] = positions.emplace(name, variables.size());
      if (!added)
        conversion_.Obsolete(variables[position->second].source, item.place.ToString() + " wins over it");
      (added ? variables.emplace_back() : variables[position->second]) = std::move(variable);
    }
    return variables;
  }

  // An override file adds a second block of the same label.
  Result<Arguments> ArgumentsOf(const Item& module, bool is_pool) {
    const std::string& label = module.node->words[0];
    std::vector<Item> items;
    for (const Item& block : files_.modules) {
      const bool overrides = block.place.file.find("override.tf") != std::string::npos;
      if (block.node != module.node && !(overrides && block.node->words[0] == label)) continue;
      imported_.insert(block.node);
      for (const Node& node : block.node->children)
        items.push_back({&node, {block.place.file, node.line}, true});
    }
    TRY_ASSIGN(auto variables, Evaluate(items, is_pool ? fmt::format("module.{}.", label) : ""));
    return Arguments(conversion_, label, std::move(variables));
  }

  // With no module block, the files are the tool's own, or its .tfvars.
  Result<Arguments> LooseArguments() {
    if (has_modules_) return Arguments(conversion_, "", {});
    std::set<std::string_view> given;
    for (const Item& value : files_.values) given.insert(value.node->name);
    std::vector<Item> items;
    for (const Item& declaration : files_.declarations) {
      if (declaration.own && Child(*declaration.node, "default") != nullptr &&
          !given.contains(declaration.node->words[0]))
        items.push_back(declaration);
    }
    items.insert(items.end(), files_.values.begin(), files_.values.end());
    for (const Item& item : items) imported_.insert(item.node);
    TRY_ASSIGN(auto variables, Evaluate(items, ""));
    Arguments arguments(conversion_, "", std::move(variables));
    const bool declares = std::ranges::any_of(files_.declarations, [&](const Item& declaration) {
      return declaration.own && Contains(Words(tool_.variables), declaration.node->words[0]);
    });
    const bool foreign =
        std::ranges::any_of(files_.modules, &Item::own) || std::ranges::any_of(files_.others, &Item::own);
    if (items.empty() || (foreign && !declares && !arguments.Has(tool_.variables)))
      return Refused("{} has neither a module block nor variables of {}", path_, tool_.name);
    return arguments;
  }

  void Finish(Arguments& arguments) {
    if (!arguments.module().empty()) arguments.PassOver(kMetaArguments);
    arguments.Finish(tool_.name);
    for (const Variable& variable : arguments.variables()) {
      for (const std::string& name : variable.looked_up)
        reached_[name].insert(variable.to.begin(), variable.to.end());
    }
  }

  void ReportDefinitions() {
    std::set<std::string> seen;
    // From the one that wins.
    const auto report = [&](const Item& item, const std::string& name, const std::string& key,
                            bool has_value) {
      const bool wins = has_value && seen.insert(name).second;
      const auto reached = reached_.find(name);
      const Source source{key, item.place};
      if (imported_.contains(item.node) || (!item.own && (!wins || reached == reached_.end()))) return;
      if (wins && reached != reached_.end() && !reached->second.empty()) {
        for (const std::string& to : reached->second) conversion_.Used(source, to);
      } else {
        conversion_.Obsolete(source, wins        ? "nothing that is carried over takes its value"
                                     : has_value ? "another value wins over this one"
                                                 : "it only declares the variable");
      }
    };
    for (const Item& item : std::views::reverse(files_.locals))
      report(item, "local." + item.node->name, "local." + item.node->name, true);
    for (const Item& item : std::views::reverse(files_.values))
      report(item, "var." + item.node->name, "var." + item.node->name, true);
    for (const Item& item : std::views::reverse(files_.declarations))
      report(item, "var." + item.node->words[0], SourceOf(item).key, Child(*item.node, "default") != nullptr);
  }

  void ReportBlocks() {
    for (const std::string& file : files_.broken) {
      if (has_modules_ && !tool_.pool_source.empty())
        conversion_.Unsupported({file, {file, 1}},
                                "this file cannot be read, and may have a pool of the cluster");
    }
    for (const Item& module : files_.modules) {
      if (!module.own || imported_.contains(module.node)) continue;
      conversion_.Unsupported(SourceOf(module),
                              IsPool(module) ? "this pool joins another cluster"
                                             : "this module is not the cluster's, and stays with Terraform");
    }
    for (const Item& block : files_.others) {
      if (!block.own) continue;
      if (block.node->name == "resource") {
        conversion_.Unsupported(SourceOf(block),
                                "Slipway makes no such resource, so it stays with Terraform");
      } else {
        conversion_.Obsolete(SourceOf(block), "it serves Terraform, and has no meaning here");
      }
    }
  }

  const Tool& tool_;
  const std::string& path_;
  const Files& files_;
  Conversion conversion_;
  hcl::Scope scope_;
  bool has_modules_ = false;
  std::set<const Node*> imported_;
  // For each name that was looked up, the keys of the cluster file that it reached.
  std::map<std::string, std::set<std::string>> reached_;
};

}  // namespace

Result<Imported> Import(const Tool& tool, const std::string& path) {
  TRY_ASSIGN(const Files files, ReadFiles(path));
  return Importer(tool, path, files).Run();
}

}  // namespace slipway::imports::terraform
