#include "protocols/bigtable/filter_parser.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "bigtable_data.pb.h"
#include "model/text.h"
#include "protocols/bigtable/byte_regex.h"
#include "protocols/bigtable/status.h"

namespace colonnade::bigtable {
namespace {

namespace v2 = google::bigtable::v2;

constexpr size_t kMaxFilterBytes = 20'480;
constexpr int kMaxDepth = 20;

void Require(bool holds, std::string_view rule) {
  if (!holds) Refuse(rule);
}

// To pass over such a field could let through what the client meant to filter out.
void RefuseUnknownFields(const google::protobuf::Message& message) {
  const auto& unknown = message.GetReflection()->GetUnknownFields(message);
  if (unknown.empty()) return;
  throw Error(Code::kNotImplemented,
              fmt::format("Colonnade does not know the field {} of a {}", unknown.field(0).number(),
                          message.GetDescriptor()->name()));
}

StepPtr RowKeyRegex(const std::string& pattern) {
  Require(!pattern.empty(), "row_key_regex_filter cannot be empty");
  const ByteRegex regex(pattern);
  return KeepRows([regex](std::string_view row) { return regex.Matches(row); },
                  [regex](Pushdown& pushdown) { pushdown.KeepRows(regex.Range()); });
}

StepPtr RowSample(double probability) {
  Require(probability > 0 && probability < 1, "row_sample_filter must be above 0 and below 1");
  return KeepRows([is_kept = std::bernoulli_distribution(probability),
                   random = std::mt19937_64(std::random_device()())](
                      std::string_view /*row*/) mutable { return is_kept(random); },
                  [](Pushdown& pushdown) { pushdown.KeepRows({}); });
}

StepPtr FamilyRegex(const std::string& pattern) {
  Require(pattern.find(':') == std::string::npos, "family_name_regex_filter cannot have a ':'");
  const auto is_kept = [regex = ByteRegex(pattern)](std::string_view name) {
    return regex.Matches(name);
  };
  return KeepCells([is_kept](const Match& match) { return is_kept(match.cell->family); },
                   [is_kept](Pushdown& pushdown) { pushdown.KeepFamilies(is_kept); });
}

StepPtr QualifierRegex(const ByteRegex& regex) {
  return KeepCells(
      [regex](const Match& match) { return regex.Matches(match.cell->qualifier); },
      [regex](Pushdown& pushdown) { pushdown.KeepQualifiers(regex.Range(), regex.is_literal()); });
}

StepPtr ColumnRange(const v2::ColumnRange& range) {
  RefuseUnknownFields(range);
  const std::string& family = range.family_name();
  const ByteRange qualifiers = ByteRange::Of(range);
  return KeepCells(
      [family, qualifiers](const Match& match) {
        return match.cell->family == family && qualifiers.Contains(match.cell->qualifier);
      },
      [family, qualifiers](Pushdown& pushdown) {
        pushdown.KeepFamilies([&family](std::string_view name) { return name == family; });
        pushdown.KeepQualifiers(qualifiers, qualifiers.is_single() || qualifiers.is_everything());
      });
}

StepPtr TimestampRange(const v2::TimestampRange& range) {
  RefuseUnknownFields(range);
  const TimeRange times = TimeRange::OfMicros(range.start_micros(), range.end_micros());
  return KeepCells([times](const Match& match) { return times.Contains(match.cell->timestamp); },
                   [times](Pushdown& pushdown) { pushdown.KeepTimes(times); });
}

template <class Test>
StepPtr KeepValues(Test test) {
  return KeepCells([test = std::move(test)](const Match& match) { return test(match.value()); },
                   &Pushdown::NoteTestOfValues);
}

StepPtr ValueRegex(const ByteRegex& regex) {
  return KeepValues([regex](std::string_view value) { return regex.Matches(value); });
}

StepPtr ValueRange(const v2::ValueRange& range) {
  RefuseUnknownFields(range);
  return KeepValues(
      [values = ByteRange::Of(range)](std::string_view value) { return values.Contains(value); });
}

StepPtr ValueBitmask(const v2::RowFilter::Bitmask& bitmask) {
  RefuseUnknownFields(bitmask);
  return KeepValues([mask = bitmask.mask()](std::string_view value) {
    return std::ranges::equal(value, mask,
                              [](char byte, char bits) { return (byte & bits) == bits; });
  });
}

StepPtr Label(const std::string& label) {
  constexpr size_t kMaxLabelBytes = 15;
  const auto is_allowed = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-';
  };
  if (label.empty() || label.size() > kMaxLabelBytes || !std::ranges::all_of(label, is_allowed))
    Refuse(fmt::format("a label is 1 to 15 small letters, digits and '-', not {}", Quoted(label)));
  return Transform([label](Match& match) { match.label = &label; }, &Pushdown::NoteLabel);
}

StepPtr BlockAll() {
  return KeepCells([](const Match& /*match*/) { return false; },
                   [](Pushdown& pushdown) {
                     pushdown.KeepFamilies([](std::string_view /*name*/) { return false; });
                   });
}

class Parser {
 public:
  StepPtr Parse(const v2::RowFilter& filter, int depth) {
    if (depth > kMaxDepth) Refuse(fmt::format("a filter is at most {} deep", kMaxDepth));
    RefuseUnknownFields(filter);
    switch (filter.filter_case()) {
      case v2::RowFilter::kChain:
        return Chain(ParseParts(filter.chain(), depth, /*is_chain=*/true));
      case v2::RowFilter::kInterleave:
        return Interleave(ParseParts(filter.interleave(), depth, /*is_chain=*/false));
      case v2::RowFilter::kCondition:
        return ParseCondition(filter.condition(), depth);
      case v2::RowFilter::kRowKeyRegexFilter:
        return RowKeyRegex(filter.row_key_regex_filter());
      case v2::RowFilter::kRowSampleFilter:
        return RowSample(filter.row_sample_filter());
      case v2::RowFilter::kFamilyNameRegexFilter:
        return FamilyRegex(filter.family_name_regex_filter());
      case v2::RowFilter::kColumnQualifierRegexFilter:
        return QualifierRegex(ByteRegex(filter.column_qualifier_regex_filter()));
      case v2::RowFilter::kColumnRangeFilter:
        return ColumnRange(filter.column_range_filter());
      case v2::RowFilter::kTimestampRangeFilter:
        return TimestampRange(filter.timestamp_range_filter());
      case v2::RowFilter::kValueRegexFilter:
        return ValueRegex(ByteRegex(filter.value_regex_filter()));
      case v2::RowFilter::kValueRangeFilter:
        return ValueRange(filter.value_range_filter());
      case v2::RowFilter::kValueBitmaskFilter:
        return ValueBitmask(filter.value_bitmask_filter());
      case v2::RowFilter::kCellsPerRowOffsetFilter:
        Require(filter.cells_per_row_offset_filter() >= 0,
                "cells_per_row_offset_filter cannot be negative");
        return SkipFirstOfRow(filter.cells_per_row_offset_filter());
      case v2::RowFilter::kCellsPerRowLimitFilter:
        Require(filter.cells_per_row_limit_filter() > 0,
                "cells_per_row_limit_filter must be positive");
        return KeepFirstOfRow(filter.cells_per_row_limit_filter());
      case v2::RowFilter::kCellsPerColumnLimitFilter:
        Require(filter.cells_per_column_limit_filter() > 0,
                "cells_per_column_limit_filter must be positive");
        return KeepFirstOfColumn(filter.cells_per_column_limit_filter());
      case v2::RowFilter::kStripValueTransformer:
        Require(filter.strip_value_transformer(), "strip_value_transformer cannot be false");
        return Transform([](Match& match) { match.is_stripped = true; }, &Pushdown::StripValues);
      case v2::RowFilter::kApplyLabelTransformer:
        ++labels_;
        return Label(filter.apply_label_transformer());
      case v2::RowFilter::kSink:
        Require(filter.sink(), "sink cannot be false");
        ++sinks_;
        return Sink();
      case v2::RowFilter::kBlockAllFilter:
        Require(filter.block_all_filter(), "block_all_filter cannot be false");
        return BlockAll();
      case v2::RowFilter::kPassAllFilter:
        Require(filter.pass_all_filter(), "pass_all_filter cannot be false");
        break;
      case v2::RowFilter::FILTER_NOT_SET:
        break;
    }
    return Chain({});
  }

 private:
  std::vector<StepPtr> ParseParts(const v2::RowFilter::Parts& parts, int depth, bool is_chain) {
    RefuseUnknownFields(parts);
    Require(parts.filters_size() >= 2, "a chain or an interleave needs at least two filters");
    std::vector<StepPtr> steps;
    int parts_with_labels = 0;
    for (const v2::RowFilter& part : parts.filters()) {
      const int labels_before = labels_;
      steps.push_back(Parse(part, depth + 1));
      if (labels_ != labels_before) ++parts_with_labels;
    }
    Require(!is_chain || parts_with_labels <= 1, "only one filter of a chain may apply labels");
    return steps;
  }

  StepPtr ParseCondition(const v2::RowFilter::Condition& condition, int depth) {
    RefuseUnknownFields(condition);
    const int sinks_before = sinks_;
    const auto parse_branch = [&](bool is_present, const v2::RowFilter& branch) {
      return is_present ? Parse(branch, depth + 1) : BlockAll();
    };
    StepPtr predicate = Parse(condition.predicate_filter(), depth + 1);
    StepPtr if_true = parse_branch(condition.has_true_filter(), condition.true_filter());
    StepPtr if_false = parse_branch(condition.has_false_filter(), condition.false_filter());
    Require(sinks_ == sinks_before, "a condition cannot have a sink");
    return Branch(std::move(predicate), std::move(if_true), std::move(if_false));
  }

  // How many have been parsed so far.
  int labels_ = 0;
  int sinks_ = 0;
};

}  // namespace

StepPtr ParseFilter(const std::string& serialized) {
  if (serialized.size() > kMaxFilterBytes) {
    Refuse(fmt::format("a filter has at most {} bytes, and this one has {}", kMaxFilterBytes,
                       serialized.size()));
  }
  v2::RowFilter filter;
  if (!filter.ParseFromString(serialized))
    Refuse(fmt::format("the filter is malformed, or more than {} deep", kMaxDepth));
  return Parser().Parse(filter, /*depth=*/1);
}

}  // namespace colonnade::bigtable
