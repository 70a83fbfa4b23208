#include "spill/sorter.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "exec/task.h"
#include "spill/record_sort.h"

namespace colonnade {
namespace {

constexpr size_t kBlockBytes = size_t{32} << 10;
constexpr size_t kLeastPruned = 1024;

// What comes before a record's bytes in a run.
struct Sizes {
  uint64_t key;
  uint64_t fields;
};

void Append(const Record& record, ScratchFile& file) {
  const Sizes sizes{record.key.size(), record.fields.size()};
  file.Append({reinterpret_cast<const char*>(&sizes), sizeof sizes});
  file.Append(record.key);
  file.Append(record.fields);
}

}  // namespace

class Sorter::Merger {
 public:
  Merger(const ScratchFile& file, std::span<const Run> runs, bool distinct)
      : file_(file), distinct_(distinct) {
    inputs_.reserve(runs.size());
    for (const Run& run : runs) Advance(inputs_.emplace_back(Input{run}));
  }

  const Record* Next() {
    for (;;) {
      if (current_ != nullptr) Advance(*std::exchange(current_, nullptr));
      if (heap_.empty()) return nullptr;
      std::ranges::pop_heap(heap_, ComesLater);
      current_ = heap_.back();
      heap_.pop_back();
      if (!distinct_) return &current_->record;
      if (last_key_ == current_->record.key) continue;
      last_key_ = current_->record.key;
      return &current_->record;
    }
  }

 private:
  struct Input {
    Run unread;
    std::string block = {};
    size_t taken = 0;
    Record record = {};
  };

  static bool ComesLater(const Input* a, const Input* b) { return a->record.key > b->record.key; }

  void Advance(Input& input) {
    if (input.taken == input.block.size() && input.unread.begin == input.unread.end) return;
    Sizes sizes = {};
    std::memcpy(&sizes, Take(input, sizeof sizes).data(), sizeof sizes);
    const std::string_view bytes = Take(input, sizes.key + sizes.fields);
    input.record = {bytes.substr(0, sizes.key), bytes.substr(sizes.key)};
    heap_.push_back(&input);
    std::ranges::push_heap(heap_, ComesLater);
  }

  std::string_view Take(Input& input, size_t size) const {
    if (input.block.size() - input.taken < size) {
      const size_t kept = input.block.erase(0, std::exchange(input.taken, 0)).size();
      const size_t more =
          std::min(std::max(size, kBlockBytes) - kept, input.unread.end - input.unread.begin);
      input.block.resize(kept + more);
      file_.Read(input.unread.begin, std::span(input.block).subspan(kept));
      input.unread.begin += more;
    }
    input.taken += size;
    return std::string_view(input.block).substr(input.taken - size, size);
  }

  const ScratchFile& file_;
  const bool distinct_;
  std::vector<Input> inputs_;
  std::vector<Input*> heap_;
  Input* current_ = nullptr;
  std::optional<std::string> last_key_;
};

Sorter::Sorter(Workspace workspace, SortOptions options, std::stop_token stop)
    : workspace_(std::move(workspace)), options_(options), stop_(std::move(stop)) {}

Sorter::~Sorter() = default;

void Sorter::Add(const Record& record) {
  if (cutoff_ && record.key > *cutoff_) return;
  buffer_.push_back(record);
  largest_record_ = std::max(largest_record_, record.key.size() + record.fields.size());
  if (buffer_.bytes() >= workspace_.memory_bytes) return Spill();
  if (options_.keep == 0 || buffer_.size() / 2 < std::max<size_t>(options_.keep, kLeastPruned)) {
    return;
  }
  SortBuffer();
  RecordBatch kept;
  for (const Record& first : buffer_.records()) kept.push_back(first);
  buffer_ = std::move(kept);
}

void Sorter::Start() {
  const bool is_first = !std::exchange(has_started_, true);
  if (is_first && file_) Spill();
  if (is_first && !file_) SortBuffer();
  const size_t bytes_per_run = std::max(kBlockBytes, largest_record_);  // While it is merged.
  next_ = 0;
  charge_.Set(file_ ? std::min(runs_.size() * bytes_per_run, workspace_.memory_bytes)
                    : buffer_.bytes());
  if (!file_) return;
  buffer_ = {};
  const size_t fan_in = std::max<size_t>(workspace_.memory_bytes / bytes_per_run, 2);
  while (runs_.size() > fan_in) {
    for (Merger first(*file_, std::span(runs_).first(fan_in), options_.distinct);
         const Record* record = first.Next();) {
      ThrowIfStopped(stop_);
      Append(*record, *file_);
    }
    runs_.erase(runs_.begin(), runs_.begin() + static_cast<ptrdiff_t>(fan_in));
    runs_.push_back(file_->EndExtent());
  }
  merger_ = std::make_unique<Merger>(*file_, runs_, options_.distinct);
}

const Record* Sorter::Next() {
  ThrowIfStopped(stop_);
  if (merger_) return merger_->Next();
  return next_ < buffer_.size() ? &buffer_[next_++] : nullptr;
}

void Sorter::SortBuffer() {
  std::vector<Record>& records = buffer_.records();
  SortRecords(records, stop_);
  if (options_.distinct) {
    records.erase(std::ranges::unique(records, {}, &Record::key).begin(), records.end());
  }
  if (options_.keep == 0 || std::ssize(records) < options_.keep) return;
  records.resize(options_.keep);
  cutoff_ = records.back().key;
}

void Sorter::Spill() {
  if (!file_) file_ = std::make_unique<ScratchFile>(workspace_.directory);
  SortBuffer();
  for (const Record& record : buffer_.records()) Append(record, *file_);
  runs_.push_back(file_->EndExtent());
  buffer_.clear();
}

}  // namespace colonnade
