#include "thrift/query_structs.h"

#include "model/query_rules.h"
#include "thrift/packed_cells.h"
#include "thrift/packed_rows.h"
#include "thrift/structs.h"

namespace colonnade::thrift {
namespace {

Side SideFromWire(rpc::Side::type wire) {
  return EnumFromWire(wire, Side::kLeft, Side::kRight, "side");
}

rpc::Column ColumnToWire(const ColumnName& column) {
  rpc::Column wire;
  wire.family = column.family;
  wire.qualifier = column.qualifier;
  return wire;
}

ColumnName ColumnFromWire(const rpc::Column& wire) { return {wire.family, wire.qualifier}; }

rpc::Term TermToWire(const Term& term) {
  rpc::Term wire;
  wire.kind = static_cast<rpc::TermKind::type>(term.kind);
  wire.column = ColumnToWire(term.column);
  wire.side = static_cast<rpc::Side::type>(term.side);
  return wire;
}

Term TermFromWire(const rpc::Term& wire) {
  return {EnumFromWire(wire.kind, Term::Kind::kValue, Term::Kind::kAverage, "term"),
          ColumnFromWire(wire.column), SideFromWire(wire.side)};
}

void AppendNodes(const Condition& condition, size_t depth, rpc::Condition& nodes) {
  CheckConditionDepth(depth);
  rpc::ConditionNode& node = nodes.emplace_back();
  node.kind = static_cast<rpc::ConditionKind::type>(condition.kind);
  node.operands = static_cast<int32_t>(condition.operands.size());
  node.side = static_cast<rpc::Side::type>(condition.side);
  node.column = ToWire(condition.column);
  node.comparison = static_cast<rpc::Comparison::type>(condition.comparison);
  node.literals = ToWire(condition.literals);
  for (const Condition& operand : condition.operands) AppendNodes(operand, depth + 1, nodes);
}

Condition TakeNodes(std::span<const rpc::ConditionNode>& nodes, size_t depth) {
  CheckConditionDepth(depth);
  if (nodes.empty()) throw Error(Code::kInvalidArgument, "a condition lacks some of its operands");
  const rpc::ConditionNode& node = nodes.front();
  nodes = nodes.subspan(1);
  Condition condition{
      .kind = EnumFromWire(node.kind, Condition::Kind::kAnd, Condition::Kind::kRow, "condition"),
      .side = SideFromWire(node.side),
      .column = FromWire(node.column),
      .comparison =
          EnumFromWire(node.comparison, Comparison::kExists, Comparison::kMatches, "comparison"),
      .literals = FromWire(node.literals)};
  for (int32_t taken = 0; taken < node.operands; ++taken) {
    condition.operands.push_back(TakeNodes(nodes, depth + 1));
  }
  return condition;
}

// Copies the fields that have one name and type in RowQuery and rpc::RowQuery.
template <class From, class To>
void CopyQuerySettings(const From& from, To& to) {
  to.offset = from.offset;
  to.limit = from.limit;
  to.versions = from.versions;
  to.cell_offset = from.cell_offset;
  to.cell_limit = from.cell_limit;
  to.cell_limit_per_family = from.cell_limit_per_family;
  to.keys_only = from.keys_only;
  to.do_not_cache = from.do_not_cache;
}

}  // namespace

rpc::Literal ToWire(const Literal& literal) {
  rpc::Literal wire;
  wire.text = literal.text;
  wire.is_number = literal.is_number;
  wire.type = static_cast<int8_t>(literal.type);
  return wire;
}

Literal FromWire(const rpc::Literal& wire) {
  if (wire.type != 0) return Literal::Typed(TypeKindFromWire(wire.type), wire.text);
  return wire.is_number ? Literal::Number(wire.text) : wire.text;
}

rpc::Condition ConditionToWire(const Condition& condition) {
  rpc::Condition nodes;
  AppendNodes(condition, 0, nodes);
  return nodes;
}

Condition ConditionFromWire(const rpc::Condition& wire) {
  if (wire.empty()) return {};
  std::span nodes = wire;
  Condition condition = TakeNodes(nodes, 0);
  if (!nodes.empty()) throw Error(Code::kInvalidArgument, "a condition has nodes outside its tree");
  return condition;
}

rpc::SortKey ToWire(const SortKey& key) {
  rpc::SortKey wire;
  wire.term = TermToWire(key.term);
  wire.numeric = key.numeric;
  wire.descending = key.descending;
  wire.from_end = key.from_end;
  return wire;
}

SortKey FromWire(const rpc::SortKey& wire) {
  return {TermFromWire(wire.term), wire.numeric, wire.descending, wire.from_end};
}

rpc::RowQuery ToWire(const RowQuery& query) {
  rpc::RowQuery wire;
  wire.columns = ToWire(query.columns);
  wire.fields = ConvertAll(query.fields, TermToWire);
  if (const std::optional<TableJoin>& join = query.join) {
    wire.__isset.join = true;
    wire.join.kind = static_cast<rpc::JoinKind::type>(join->kind);
    if (join->left) wire.join.__set_left(ColumnToWire(*join->left));
    if (join->right) wire.join.__set_right(ColumnToWire(*join->right));
  }
  wire.where = ConditionToWire(query.where);
  wire.group_by = ConvertAll(query.group_by, TermToWire);
  wire.order_by = ToWire(query.order_by);
  SET_OPTIONAL(wire, after, query.after);
  SET_OPTIONAL(wire, before, query.before);
  SET_OPTIONAL(wire, start_time, query.start_time);
  SET_OPTIONAL(wire, end_time, query.end_time);
  CopyQuerySettings(query, wire);
  return wire;
}

RowQuery FromWire(const rpc::RowQuery& wire) {
  RowQuery query{.columns = FromWire(wire.columns),
                 .fields = ConvertAll(wire.fields, TermFromWire),
                 .where = ConditionFromWire(wire.where),
                 .group_by = ConvertAll(wire.group_by, TermFromWire),
                 .order_by = FromWire(wire.order_by),
                 .after = GET_OPTIONAL(wire, after),
                 .before = GET_OPTIONAL(wire, before),
                 .start_time = GET_OPTIONAL(wire, start_time),
                 .end_time = GET_OPTIONAL(wire, end_time)};
  if (wire.__isset.join) {
    query.join = TableJoin{
        EnumFromWire(wire.join.kind, TableJoin::Kind::kInner, TableJoin::Kind::kCross, "join")};
    if (wire.join.__isset.left) query.join->left = ColumnFromWire(wire.join.left);
    if (wire.join.__isset.right) query.join->right = ColumnFromWire(wire.join.right);
  }
  CopyQuerySettings(wire, query);
  return query;
}

rpc::ReadCounters ToWire(const ReadCounters& counters) {
  rpc::ReadCounters wire;
  wire.seeks = counters.seeks;
  wire.entries = counters.entries;
  wire.rows_fetched = counters.rows_fetched;
  return wire;
}

ReadCounters FromWire(const rpc::ReadCounters& wire) {
  return {wire.seeks, wire.entries, wire.rows_fetched};
}

rpc::QuerySummary ToWire(const QuerySummary& summary) {
  rpc::QuerySummary wire;
  SET_OPTIONAL(wire, next_page, summary.next_page);
  SET_OPTIONAL(wire, previous_page, summary.previous_page);
  wire.counters = ToWire(summary.counters);
  return wire;
}

QuerySummary FromWire(const rpc::QuerySummary& wire) {
  return {GET_OPTIONAL(wire, next_page), GET_OPTIONAL(wire, previous_page),
          FromWire(wire.counters)};
}

rpc::IndexDefinition ToWire(const IndexDefinition& index) {
  rpc::IndexDefinition wire;
  wire.name = index.name;
  for (const IndexedColumn& indexed : index.columns) {
    wire.columns.emplace_back().column = ColumnToWire(indexed.column);
    wire.columns.back().numeric = indexed.numeric;
  }
  wire.order_by = ToWire(index.order_by);
  wire.included = ConvertAll(index.include, ColumnToWire);
  wire.suffix = index.suffix;
  wire.is_unique = index.unique;
  return wire;
}

IndexDefinition FromWire(const rpc::IndexDefinition& wire) {
  IndexDefinition index{wire.name,
                        {},
                        FromWire(wire.order_by),
                        ConvertAll(wire.included, ColumnFromWire),
                        wire.suffix,
                        wire.is_unique};
  for (const rpc::IndexedColumn& indexed : wire.columns) {
    index.columns.push_back({ColumnFromWire(indexed.column), indexed.numeric});
  }
  return index;
}

rpc::IndexReport ToWire(const IndexReport& report) {
  rpc::IndexReport wire;
  wire.fault_count = report.fault_count;
  for (const IndexFault& fault : report.faults) {
    rpc::IndexFault& sent = wire.faults.emplace_back();
    sent.index = fault.index;
    sent.row = fault.row;
    sent.missing = fault.missing;
  }
  return wire;
}

IndexReport FromWire(const rpc::IndexReport& wire) {
  IndexReport report{wire.fault_count};
  for (const rpc::IndexFault& fault : wire.faults) {
    report.faults.push_back({fault.index, fault.row, fault.missing});
  }
  return report;
}

rpc::IndexEntry ToWire(const IndexEntry& entry) {
  rpc::IndexEntry wire;
  wire.key = entry.key;
  wire.row = entry.row;
  wire.copies = PackCells(ConvertAll(entry.copies, std::mem_fn(&Cell::view)));
  return wire;
}

IndexEntry FromWire(const rpc::IndexEntry& wire) {
  return {wire.key, wire.row, ConvertAll(UnpackCells(wire.copies), Cell::CopyOf)};
}

}  // namespace colonnade::thrift
