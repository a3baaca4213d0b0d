// Terraform's files: the reader in each of its syntaxes, and the three importers on top of it.

#include "fuzz/importing.h"
#include "fuzz/target.h"
#include "import/formats.h"
#include "import/hcl/scope.h"

namespace slipway::fuzz {
namespace {

namespace hcl = imports::hcl;

Status Parse(std::string_view text, const std::string& file_name) {
  TRY_ASSIGN(const hcl::Node file, hcl::Parse(text, file_name, hcl::SyntaxOf(file_name)));
  hcl::Scope scope;
  for (const hcl::Node& item : file.children) {
    scope.Define("var." + item.name, item);
    for (const hcl::Node& member : item.children) scope.Define("local." + member.name, member);
  }
  TRY_ASSIGN(const imports::Input value, scope.Evaluate(file, file_name));
  CheckPlaces(value, text);
  return {};
}

std::span<const Reading> Readings() {
  static const std::vector<Reading> readings{
      {.file_name = "main.tf.json", .parse = Parse},
      {.file_name = "values.tfvars.json", .parse = Parse},
      {.file_name = "main.tf",
       .parse = Parse,
       .seeds = {"hcl/language.tf", "typhoon/aws/variables.tf", "typhoon/bootstrap-0.11.tf"}},
      {.file_name = "main.tf",
       .importer = imports::ImportTyphoon,
       .seeds = {"typhoon/aws/cluster.tf", "typhoon/bare-metal/cluster.tf", "typhoon/bootstrap-0.11.tf"}},
      {.file_name = "terraform.tfvars",
       .importer = imports::ImportHcloudK8s,
       .seeds = {"hcloud-k8s/terraform.tfvars"}},
      {.file_name = "main.tf",
       .importer = imports::ImportTfKubeIgnition,
       .seeds = {"tf-kube-ignition/cluster.tf"}}};
  return readings;
}

std::vector<std::string> Seeds() {
  constexpr std::string_view kJson =
      R"({"locals": {"a": [1, 2.5e3, null, "\u00e9"]}, "variable": {"b": {"default": true}},
"module": {"m": {"source": "x", "name": "${local.a}-${var.b}"}}})";
  std::vector<std::string> seeds = SeedsOf(Readings());
  seeds.insert(seeds.end(), {WithChoice(0, kJson), WithChoice(1, kJson)});
  return seeds;
}

bool Run(std::string_view input) { return RunReading(Readings(), input); }

}  // namespace

const Target kHcl{.name = "hcl", .seeds = Seeds, .run = Run};

}  // namespace slipway::fuzz
