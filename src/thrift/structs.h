#pragma once

#include "Colonnade_types.h"
#include "colonnade/database.h"
#include "thrift/fields.h"
#include "thrift/method.h"
#include "thrift/query_structs.h"
#include "thrift/schema_structs.h"

// The library's values as ColonnadeService carries them. FromWire(ToWire(value)) is the value.
// FromWire throws kInvalidArgument for a number that is not in its enum.
namespace colonnade::thrift {

rpc::ColumnMatch ToWire(const ColumnSelector& selector);
ColumnSelector FromWire(const rpc::ColumnMatch& wire);

rpc::Scan ToWire(const ScanSpec& spec);
ScanSpec FromWire(const rpc::Scan& wire);

rpc::RowSlice ToWire(const RowSlice& slice);
RowSlice FromWire(const rpc::RowSlice& wire);

rpc::CellPosition ToWire(const CellPosition& position);
CellPosition FromWire(const rpc::CellPosition& wire);

rpc::RowPage ToWire(const RowPage& page);
RowPage FromWire(const rpc::RowPage& wire);

rpc::Expectation ToWire(const Expectation& expectation);
Expectation FromWire(const rpc::Expectation& wire);

rpc::Compaction::type ToWire(Compaction kind);
Compaction FromWire(rpc::Compaction::type wire);

rpc::IndexKinds::type ToWire(IndexKinds kinds);
IndexKinds FromWire(rpc::IndexKinds::type wire);

ht::NamespaceListing ToWire(const NamespaceEntry& entry);
NamespaceEntry FromWire(const ht::NamespaceListing& wire);

ht::TableSplit ToWire(const Split& split);
Split FromWire(const ht::TableSplit& wire);

rpc::QueryStatus ToWire(const QueryStatus& query);
QueryStatus FromWire(const rpc::QueryStatus& wire);

rpc::ServerStatus ToWire(const ServerStatus& server);
ServerStatus FromWire(const rpc::ServerStatus& wire);

rpc::BackupInfo ToWire(const BackupInfo& backup);
BackupInfo FromWire(const rpc::BackupInfo& wire);

rpc::FileReport ToWire(const FileReport& report);
FileReport FromWire(const rpc::FileReport& wire);

template <class Value>
auto ToWire(const std::vector<Value>& values) {
  return ConvertAll(values, [](const Value& value) { return ToWire(value); });
}

template <class Wire>
auto FromWire(const std::vector<Wire>& list) {
  return ConvertAll(list, [](const Wire& wire) { return FromWire(wire); });
}

}  // namespace colonnade::thrift
