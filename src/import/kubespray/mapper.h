// Carries the variables of some hosts into the cluster file.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "import/kubespray/ledger.h"

namespace slipway::imports::kubespray {

// A variable that feeds one setting, flag or field of a config file as it is.
struct PlainRow {
  std::string_view variable;
  std::string_view target;
  std::string_view usual;  // A value that needs no line, since the component has it anyway.
};

// What no function here is called for is reported by the ledger.
class Mapper {
 public:
  // With a pool, every key lies under that.
  Mapper(Conversion& conversion, Ledger& ledger, Hosts hosts, std::string pool = {})
      : conversion_(conversion), ledger_(ledger), hosts_(std::move(hosts)), pool_(std::move(pool)) {}
  Mapper For(Hosts hosts, std::string pool = {}) const {
    return {conversion_, ledger_, std::move(hosts), std::move(pool)};
  }

  Ledger& ledger() const { return ledger_; }
  const Hosts& hosts() const { return hosts_; }
  const std::string& pool() const { return pool_; }
  Variable Get(std::string_view names) const { return ledger_.Get(names, hosts_); }
  const doc::Value& Current(std::string_view key) const { return conversion_.Get(Key(key)); }

  // These three also take a default of Kubespray's.
  void Set(const Variable& from, std::string_view key, doc::Value value, const std::string& note = {}) const;
  void Append(const Variable& from, std::string_view key, const doc::Value& item,
              const std::string& note = {}) const;
  // For what cannot change later: the variable's value, or a gap.
  void Pin(const Variable& from, std::string_view key, std::string_view what) const;
  void Fill(std::string_view key, doc::Value value, std::string comment = {}) const;

  void Used(const Variable& from, std::string_view key, const std::string& note = {}) const;
  void Obsolete(const Variable& from, const std::string& reason) const;
  void Unsupported(const Variable& from, const std::string& reason) const;

  // These do nothing unless the inventory gives a value that can be used.
  void Copy(const Variable& from, std::string_view key) const;
  void Flag(const Variable& from, std::string_view component, std::string_view flag) const;
  void Field(const Variable& from, std::string_view config_key, std::string_view path) const;
  // Each member of a map.
  void Flags(const Variable& from, std::string_view component) const;
  void Config(const Variable& from, std::string_view component) const;

  void CopyRows(std::span<const PlainRow> rows) const;
  void FlagRows(std::span<const PlainRow> rows, std::string_view component) const;
  void FieldRows(std::span<const PlainRow> rows, std::string_view config_key) const;

  // The text of a flag, as in `--flag=value`.
  void FlagText(const Variable& from, std::string_view component, std::string_view flag,
                std::string_view value) const;

 private:
  std::string Key(std::string_view key) const;
  // Not given if it has the row's usual value, which is then reported.
  Variable Unusual(const PlainRow& row) const;

  Conversion& conversion_;
  Ledger& ledger_;
  Hosts hosts_;
  std::string pool_;
};

}  // namespace slipway::imports::kubespray
