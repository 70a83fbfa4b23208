#include "index/row_candidates.h"

#include <algorithm>
#include <set>

#include "exec/task.h"
#include "model/ordered_bytes.h"

namespace colonnade {
namespace {

std::string_view RowOfEntry(std::string_view key) {
  key.remove_prefix(PartSize(key));
  return key.substr(0, PartSize(key));
}

class RowsWithExactMatch final : public RowCandidates {
 public:
  RowsWithExactMatch(const SpaceReader& reader, const Space& space, std::string_view pattern,
                     bool reverse)
      : prefix_(EncodePart(pattern)),
        reverse_(reverse),
        cursor_(reader.NewCursor(space, KeyRange::Prefix(prefix_), {.reverse = reverse})) {}

  std::optional<std::string> FirstFrom(std::string_view row) override {
    const KeyRange entries = KeyRange::Prefix(prefix_ + std::string(row));
    SkipTo(*cursor_, reverse_ ? entries.end : entries.begin, reverse_);
    if (!cursor_->valid()) return std::nullopt;
    return std::string(RowOfEntry(cursor_->key()));
  }

 private:
  const std::string prefix_;
  const bool reverse_;
  const std::unique_ptr<Cursor> cursor_;
};

class GatheredRows final : public RowCandidates {
 public:
  using Rows = std::set<std::string, std::less<>>;

  GatheredRows(Rows rows, bool reverse) : rows_(std::move(rows)), reverse_(reverse) {}

  std::optional<std::string> FirstFrom(std::string_view row) override {
    if (reverse_) {
      const auto above = rows_.upper_bound(row);
      return above == rows_.begin() ? std::nullopt : std::optional(*std::prev(above));
    }
    const auto first = rows_.lower_bound(row);
    return first == rows_.end() ? std::nullopt : std::optional(*first);
  }

 private:
  const Rows rows_;
  const bool reverse_;
};

class InAll final : public RowCandidates {
 public:
  InAll(std::vector<RowCandidatesPtr> inputs, std::stop_token stop)
      : inputs_(std::move(inputs)), stop_(std::move(stop)) {}

  std::optional<std::string> FirstFrom(std::string_view row) override {
    std::string target(row);
    for (size_t turn = 0, agreeing = 0; agreeing < inputs_.size(); ++turn) {
      ThrowIfStopped(stop_);
      std::optional<std::string> found = inputs_[turn % inputs_.size()]->FirstFrom(target);
      if (!found) return std::nullopt;
      agreeing = *found == target ? agreeing + 1 : 1;
      target = *std::move(found);
    }
    return target;
  }

 private:
  const std::vector<RowCandidatesPtr> inputs_;
  const std::stop_token stop_;
};

class InAny final : public RowCandidates {
 public:
  InAny(std::vector<RowCandidatesPtr> inputs, bool reverse)
      : inputs_(std::move(inputs)), reverse_(reverse) {}

  std::optional<std::string> FirstFrom(std::string_view row) override {
    std::optional<std::string> first;
    for (const RowCandidatesPtr& input : inputs_) {
      std::optional<std::string> found = input->FirstFrom(row);
      if (found && (!first || (*found < *first) != reverse_)) first = std::move(found);
    }
    return first;
  }

 private:
  const std::vector<RowCandidatesPtr> inputs_;
  const bool reverse_;
};

}  // namespace

RowCandidatesPtr RowsMatching(const SpaceReader& reader, const FamilyIndex& index,
                              const PatternMatcher& pattern, const CandidateOptions& options) {
  const std::string prefix =
      RequiredPrefix(pattern.pattern()).substr(0, FamilyIndex::kMaxIndexedBytes);
  if (pattern.pattern().kind == Pattern::Kind::kExact) {
    return std::make_unique<RowsWithExactMatch>(reader, index.space, prefix, options.reverse);
  }
  constexpr size_t kBytesPerNode = 80;
  GatheredRows::Rows rows;
  size_t bytes = 0;
  std::string escaped;
  AppendEscaped(escaped, prefix);
  std::string scratch;
  for (auto entry = reader.NewCursor(index.space, KeyRange::Prefix(escaped)); entry->valid();
       entry->Next()) {
    ThrowIfStopped(options.stop);
    std::string_view key = entry->key();
    const std::string_view stored = ConsumePart(key, scratch);
    if (stored.size() < FamilyIndex::kMaxIndexedBytes && !pattern.Matches(stored)) continue;
    const auto [row, is_new] = rows.emplace(RowOfEntry(entry->key()));
    if (is_new) bytes += kBytesPerNode + row->size();
    if (bytes > options.memory_bytes) return nullptr;
  }
  return std::make_unique<GatheredRows>(std::move(rows), options.reverse);
}

RowCandidatesPtr RowsInAll(std::vector<RowCandidatesPtr> inputs, const CandidateOptions& options) {
  std::erase(inputs, nullptr);
  if (inputs.empty()) return nullptr;
  return std::make_unique<InAll>(std::move(inputs), options.stop);
}

RowCandidatesPtr RowsInAny(std::vector<RowCandidatesPtr> inputs, const CandidateOptions& options) {
  if (std::find(inputs.begin(), inputs.end(), nullptr) != inputs.end()) return nullptr;
  return std::make_unique<InAny>(std::move(inputs), options.reverse);
}

}  // namespace colonnade
