// What all three importers do with Terraform's files, shown by one of them.
#include "support/terraform.h"

namespace slipway::testing {
namespace {

using imports::ImportTyphoon;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string Module(std::string_view label, std::string_view body, std::string_view below = "") {
  return fmt::format("module \"{}\" {{\n source = \"./aws/flatcar-linux/kubernetes{}\"\n {}\n}}\n", label,
                     below, body);
}

TEST(TerraformFiles, AccountsForEveryBlock) {
  const Outcome made =
      OutcomeOf(ImportTyphoon, Module("c", "cluster_name = local.name\n for_each = var.all") + R"(
    terraform { required_version = ">= 1" }
    provider "aws" { secret_key = "hunter2" }
    resource "aws_vpc" "main" {}
    output "kubeconfig" { value = module.c.kubeconfig }
    module "dns" { source = "./dns" }
    variable "name" { default = "harbour" }
    locals {
      name  = var.name
      spare = "hunter2"
    })",
                "main.tf");
  EXPECT_THAT(made.Report("source"), StartsWith("2 obsolete"));
  EXPECT_THAT(made.Report("for_each"), StartsWith("4 unsupported"));
  EXPECT_THAT(made.Report("terraform"), StartsWith("7 obsolete"));
  EXPECT_THAT(made.Report("provider.aws"), StartsWith("8 obsolete"));
  EXPECT_THAT(made.Report("resource.aws_vpc.main"), StartsWith("9 unsupported"));
  EXPECT_THAT(made.Report("output.kubeconfig"), StartsWith("10 obsolete"));
  EXPECT_THAT(made.Report("module.dns"), StartsWith("11 unsupported"));
  EXPECT_EQ(made.Report("variable.name"), "12 mapped name");
  EXPECT_EQ(made.Report("local.name"), "14 mapped name");
  EXPECT_THAT(made.Report("local.spare"), StartsWith("15 obsolete"));
  EXPECT_THAT(made.Everything(), Not(HasSubstr("hunter2")));
}

TEST(TerraformFiles, LeavesAGapAndNotTheDefaultForAnExpression) {
  const Outcome made =
      OutcomeOf(ImportTyphoon, "\npod_cidr = cidrsubnet(\"10.0.0.0/8\", 8, 2)\nservice_cidr = null");
  EXPECT_EQ(made["network.pods"], "(gap)");
  EXPECT_EQ(made.Report("pod_cidr"), "2 unsupported: it cannot be evaluated: a call of cidrsubnet()");
  EXPECT_EQ(made["network.services"], "10.3.0.0/24");
  EXPECT_THAT(made.Report("service_cidr"), StartsWith("3 obsolete"));
}

TEST(TerraformFiles, LooksUpVariablesInTerraformsOrder) {
  FileTexts files = {{"main.tf", Module("c", "cluster_name = var.n")}, {"prod.tfvars", "n = \"not-loaded\""}};
  const auto name = [&] { return Outcome(ImportFrom(ImportTyphoon, files, "main.tf"))["name"]; };
  EXPECT_EQ(name(), "(gap)");
  const std::tuple<const char*, const char*, const char*> later[] = {
      {"z.tf", R"(variable "n" { default = "a" })", "a"},
      {"override.tf.json", R"({"variable": {"n": {"default": "b"}}})", "b"},
      {"terraform.tfvars", "n = \"c\"", "c"},
      {"terraform.tfvars.json", R"({"n": "d"})", "d"},
      {"a.auto.tfvars", "n = \"e\"", "e"},
      {"b.auto.tfvars", "n = \"unfinished", "(gap)"},
      {"a_override.tf", "module \"c\" { cluster_name = \"f\" }", "f"},
  };
  for (const auto& [file, text, expected] : later) {
    files[file] = text;
    EXPECT_EQ(name(), expected) << file;
  }
  EXPECT_THAT(MessageOf(ImportFrom(ImportTyphoon, files)),
              EndsWith("b.auto.tfvars:1:5: this text is not closed in its line"));
}

TEST(TerraformFiles, ShowsNeitherASensitiveVariableNorTheLoginOfASource) {
  const Outcome made = OutcomeOf(ImportTyphoon, R"(
    variable "n" {
      default   = "hunter2"
      sensitive = true
    }
    module "c" {
      source       = "git::https://hunter2@git.example.com/t//aws/flatcar-linux/kubernetes?ref=v1.34.2&sshkey=hunter2"
      cluster_name = "a-${var.n}"
      dns_zone     = hunter2
    })",
                                 "main.tf");
  EXPECT_EQ(made.Report("cluster_name"), "8 unsupported: it cannot be evaluated: var.n, which is sensitive");
  EXPECT_EQ(made["kubernetes.version"], "1.34.2");
  EXPECT_THAT(made.Everything(), Not(HasSubstr("hunter2")));
}

TEST(TerraformFiles, ReadsJsonAndAFolderOfVariables) {
  const Outcome json = OutcomeOf(
      ImportTyphoon, "{\n\t\"cluster_name\": \"a\",\n\t\"pod_cidr\": \"10.4.0.0\\/16\"\n}", "x.tfvars.json");
  EXPECT_EQ(json["network.pods"], "10.4.0.0/16");
  EXPECT_EQ(json.Report("pod_cidr"), "3 mapped network.pods");

  const Outcome folder(
      ImportFrom(ImportTyphoon, {{"variables.tf", R"(variable "pod_cidr" { default = "10.4.0.0/16" })"},
                                 {"terraform.tfvars", "cluster_name = \"a\""},
                                 {"b.auto.tfvars", "\ncluster_name = \"b\""}}));
  EXPECT_EQ(folder["network.pods"], "10.4.0.0/16");
  EXPECT_EQ(folder["name"], "b");
  EXPECT_THAT(folder.Report("cluster_name"),
              ::testing::MatchesRegex("2 mapped name\n1 obsolete: .*b.auto.tfvars:2 wins over it"));
}

TEST(TerraformFiles, KnowsACopyOfTheModuleByItsVariables) {
  const Outcome made = OutcomeOf(
      ImportTyphoon, "module k8s {\n source = \"../k8s\"\n api_servers = [\"a.example.com\"]\n}", "main.tf");
  EXPECT_EQ(made["apiServer.endpoint"], "a.example.com");
}

TEST(TerraformFiles, TakesOneClusterAndOnlyItsPools) {
  const FileTexts files = {
      {"a.tf", Module("a", "cluster_name = \"a\"")},
      {"b.tf", Module("b", "cluster_name = \"b\"")},
      {"pools.tf", Module("of_a", "kubeconfig = module.a.kubeconfig", "/workers") +
                       Module("of_b", "kubeconfig = \"${module.b.kubeconfig}\"", "/workers")}};
  const Outcome made(ImportFrom(ImportTyphoon, files, "b.tf"));
  EXPECT_EQ(made["name"], "b");
  EXPECT_EQ(made["pools.of-a"] + made["pools.of-b"], "{maxCount:1,roles:[worker]}");
  EXPECT_THAT(MessageOf(ImportFrom(ImportTyphoon, files)),
              HasSubstr("b.tf:1: 'module.b' is a second cluster, after 'module.a'"));
}

TEST(TerraformFiles, SaysThatAFileBesideTheNamedOneCannotBeRead) {
  const Outcome made(
      ImportFrom(ImportTyphoon, {{"a.tf", Module("a", "")}, {"pools.tf", "module {"}}, "a.tf"));
  EXPECT_THAT(made.Everything(), HasSubstr("pools.tf: this file cannot be read, and may have a pool"));
}

TEST(TerraformFiles, LetsNoPoolsKeyIntoOtherHosts) {
  const std::string key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAICAfHh0cGxoZGBcWFRQTEhEQDw4NDAsKCQgHBgUEAwIB";
  const Outcome made =
      OutcomeOf(ImportTyphoon,
                Module("a", "") + Module("b", "ssh_authorized_key = \"" + key + "\"", "/workers"), "a.tf");
  EXPECT_EQ(made["access"], "");
  EXPECT_THAT(made.Report("module.b.ssh_authorized_key"), StartsWith("7 unsupported"));
}

TEST(TerraformFiles, StopsAtItsLimits) {
  std::string names;
  std::string pools;
  for (int i = 0; i <= 5000; ++i) names += fmt::format("\"n{}\",", i);
  for (int i = 0; i <= 500; ++i) pools += Module(fmt::format("p{}", i), "", "/workers");
  EXPECT_EQ(OutcomeOf(ImportTyphoon, "api_servers = [" + names + "]").Report("api_servers"),
            "1 unsupported: it has more than 5000 items");
  EXPECT_THAT(MessageOf(ImportFrom(ImportTyphoon, {{"a.tf", pools}})),
              EndsWith("has more than 500 modules of workers"));
}

TEST(TerraformFiles, RefusesWhatIsNotTheTools) {
  for (const char* text :
       {"", "# Nothing.", "module \"dns\" { source = \"./dns\" }\nvariable \"zone\" { default = 1 }"})
    EXPECT_THAT(MessageOf(ImportFrom(ImportTyphoon, {{"a.tf", text}}, "a.tf")),
                EndsWith("a.tf has neither a module block nor variables of Typhoon"));
  EXPECT_THAT(MessageOf(ImportFrom(ImportTyphoon, {{"prod.tfvars", "a = 1"}})),
              EndsWith("name the file itself"));
  EXPECT_TRUE(ImportFrom(ImportTyphoon, {}, "absent.tf").Is(ErrorKind::kNotFound));
}

}  // namespace
}  // namespace slipway::testing
