#include "table/query/join_stages.h"

#include <cassert>

#include "colonnade/stages/transforming.h"
#include "exec/interleave.h"
#include "exec/map_groups.h"
#include "exec/nested_loop.h"

namespace colonnade {
namespace {

std::string MissingRow(const JoinSide& side) {
  std::string packed;
  PackFields(Fields(side.fields), packed);
  return packed;
}

void AddPair(std::string_view left, std::string_view right, RecordBatch& batch) {
  batch.push_back({.fields = std::string(left).append(right)});
}

// A step of MapGroups().
class Lookups {
 public:
  Lookups(Side outer_side, const JoinSides& sides, std::shared_ptr<const RowRecipe> inner,
          Term inner_term)
      : outer_side_(outer_side),
        outer_(sides[outer_side]),
        inner_(sides[Other(outer_side)]),
        recipe_(std::move(inner)),
        inner_term_(std::move(inner_term)) {}

  bool Step(const RecordBatch& group, RecordBatch& batch) {
    for (; next_ < group.size(); ++next_) {
      const std::string_view outer = group[next_].fields;
      const auto add = [&](std::string_view inner) {
        outer_side_ == Side::kLeft ? AddPair(outer, inner, batch) : AddPair(inner, outer, batch);
      };
      if (!walk_) Start(outer);
      while (walk_ && walk_->Step()) {
        if (!walk_->matches() || walk_->tuple().fields[inner_.joined_field] != value_) continue;
        has_match_ = true;
        add(walk_->MakeRecord().fields);
        if (batch.is_full()) return true;
      }
      walk_.reset();
      if (outer_.keeps_unmatched && !has_match_) add(MissingRow(inner_));
    }
    next_ = 0;
    return false;
  }

 private:
  void Start(std::string_view outer) {
    UnpackFields(outer, fields_);
    value_ = fields_[outer_.joined_field];
    has_match_ = false;
    if (!value_) return;
    path_ = *LookUp(recipe_->context, inner_term_, *value_);
    walk_.emplace(*recipe_, path_, /*gives_keys=*/false);
  }

  const Side outer_side_;
  const JoinSide outer_;
  const JoinSide inner_;
  const std::shared_ptr<const RowRecipe> recipe_;
  const Term inner_term_;
  size_t next_ = 0;
  Fields fields_;
  Field value_;
  Path path_;
  std::optional<RowWalk> walk_;
  bool has_match_ = false;
};

// The last byte of a key in a merge join. For each value, the right rows come first.
constexpr char kRightTag = 0;
constexpr char kLeftTag = 1;

Records Tagged(Records records, const JoinSide& side, char tag) {
  return stages::Transform(std::move(records), [side, tag, fields = Fields(),
                                                key = std::string()](const Record& record) mutable {
    UnpackFields(record.fields, fields);
    key.clear();
    AppendOrdered(key, fields[side.joined_field], {});
    return Record{key += tag, record.fields};
  });
}

class MergeProducer final : public stages::ReadingProducer<Record, RecordBatch> {
 public:
  MergeProducer(Records sorted, const JoinSides& sides, Workspace workspace)
      : ReadingProducer(std::move(sorted)), sides_(sides), workspace_(std::move(workspace)) {}

  bool Produce(RecordBatch& batch, std::stop_token stop) override {
    while (!batch.is_full()) {
      if (pairing_) {
        const Record* const right = rights_->Next();
        right != nullptr ? AddPair(*pairing_, right->fields, batch) : pairing_.reset();
        continue;
      }
      if (!std::exchange(has_looked_, true)) has_next_ = WaitForNext(source());
      const Record& next = source().Current();
      if (!has_next_ || next.key.substr(0, next.key.size() - 1) != value_) {
        if (rights_ && sides_.right.keeps_unmatched && !has_paired_) {
          PairRightsWith(MissingRow(sides_.left));
          continue;
        }
        if (!has_next_) return false;
        value_ = next.key.substr(0, next.key.size() - 1);
        rights_.reset();
        has_paired_ = false;
      }
      Take(next, batch, stop);
      has_looked_ = false;
    }
    return true;
  }

 private:
  void Take(const Record& record, RecordBatch& batch, const std::stop_token& stop) {
    const bool is_missing = value_.size() == 1;  // It equals nothing.
    if (record.key.back() == kRightTag) {
      if (!rights_) rights_.emplace(workspace_, SortOptions(), stop);
      rights_->Add({.fields = record.fields});
    } else if (rights_ && !is_missing) {
      PairRightsWith(std::string(record.fields));
    } else if (sides_.left.keeps_unmatched) {
      AddPair(record.fields, MissingRow(sides_.right), batch);
    }
  }

  void PairRightsWith(std::string left) {
    pairing_ = std::move(left);
    has_paired_ = true;
    rights_->Start();
  }

  const JoinSides sides_;
  const Workspace workspace_;
  bool has_looked_ = false;  // At the source's current record, which has not been taken.
  bool has_next_ = false;
  std::string value_;
  std::optional<Sorter> rights_;  // Those with the value, if there are any.
  bool has_paired_ = false;
  std::optional<std::string> pairing_;  // The left row that they are being paired with.
};

}  // namespace

Records LookupJoin(Records outer, Side outer_side, const JoinSides& sides,
                   std::shared_ptr<const RowRecipe> inner, Term inner_term) {
  assert(!sides[Other(outer_side)].keeps_unmatched);
  constexpr size_t kLookupsPerStep = 16;
  return stages::MapGroups<RecordBatch, RecordBatch>(
      std::move(outer), kLookupsPerStep,
      [lookups =
           std::make_unique<Lookups>(outer_side, sides, std::move(inner), std::move(inner_term))](
          const RecordBatch& group, RecordBatch& batch, const std::stop_token& /*stop*/) {
        return lookups->Step(group, batch);
      });
}

Records MergeJoin(Records left, Records right, const JoinSides& sides, const Workspace& workspace) {
  std::vector<Records> both;
  both.push_back(Tagged(std::move(left), sides.left, kLeftTag));
  both.push_back(Tagged(std::move(right), sides.right, kRightTag));
  return MakeSource(std::make_unique<MergeProducer>(
      Sort(stages::Interleave(std::move(both)), workspace, {}), sides, workspace));
}

Records CrossJoin(Records left, Records right) {
  return stages::Transform(
      stages::NestedLoopJoin(std::move(left), std::move(right), stages::JoinKind::kInner,
                             [](const Record&, const Record&) { return true; }),
      [fields = std::string()](const stages::Joined<Record, Record>& pair) mutable {
        return Record{.fields = fields.assign(pair.left->fields).append(pair.right->fields)};
      });
}

}  // namespace colonnade
