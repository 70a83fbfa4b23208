#include "engine/rocksdb/pinning.h"

#include <utility>

#include "engine/rocksdb/compat.h"

namespace colonnade::rocks {

class Pinning::Factory final : public CloneableTableFactory {
 public:
  Factory(std::shared_ptr<Pinning> pinning, rocksdb::BlockBasedTableOptions blocks)
      : pinning_(std::move(pinning)),
        options_(blocks),
        plain_(rocksdb::NewBlockBasedTableFactory(blocks)) {
    blocks.metadata_cache_options.partition_pinning = rocksdb::PinningTier::kAll;
    pinned_.reset(rocksdb::NewBlockBasedTableFactory(blocks));
  }

  const char* Name() const override { return "colonnade.Pinning"; }
  std::unique_ptr<rocksdb::TableFactory> Clone() const override {
    return std::make_unique<Factory>(pinning_, options_);
  }
  const Customizable* Inner() const override { return plain_.get(); }
  bool IsDeleteRangeSupported() const override { return plain_->IsDeleteRangeSupported(); }

  rocksdb::TableBuilder* NewTableBuilder(const rocksdb::TableBuilderOptions& options,
                                         rocksdb::WritableFileWriter* file) const override {
    return plain_->NewTableBuilder(options, file);
  }

  using TableFactory::NewTableReader;
  rocksdb::Status NewTableReader(const rocksdb::ReadOptions& read,
                                 const rocksdb::TableReaderOptions& options,
                                 std::unique_ptr<rocksdb::RandomAccessFileReader>&& file,
                                 uint64_t file_bytes, std::unique_ptr<rocksdb::TableReader>* reader,
                                 bool prefetch) const override {
    const bool pins = pinning_->Admits(file_bytes);
    const TableFactory& factory = pins ? *pinned_ : *plain_;
    rocksdb::Status status =
        factory.NewTableReader(read, options, std::move(file), file_bytes, reader, prefetch);
    if (pins && status.IsCorruption()) pinning_->has_met_damage_ = true;
    return status;
  }

 private:
  const std::shared_ptr<Pinning> pinning_;
  const rocksdb::BlockBasedTableOptions options_;
  const std::unique_ptr<TableFactory> plain_;
  std::unique_ptr<TableFactory> pinned_;
};

Pinning::Pinning(std::shared_ptr<rocksdb::Cache> cache,
                 std::shared_ptr<rocksdb::WriteBufferManager> buffers)
    : cache_(std::move(cache)),
      buffers_(std::move(buffers)),
      max_pinned_bytes_(cache_->GetCapacity() / 8) {}

std::shared_ptr<rocksdb::TableFactory> Pinning::NewFactory(rocksdb::BlockBasedTableOptions blocks) {
  return std::make_shared<Factory>(shared_from_this(), std::move(blocks));
}

bool Pinning::Admits(uint64_t file_bytes) const {
  // Its size is not known until the file is open. It comes near this only where rows are tiny.
  const uint64_t index_and_filter = file_bytes / 8;
  return !has_met_damage_ && cache_->GetPinnedUsage() + index_and_filter <=
                                 buffers_->dummy_entries_in_cache_usage() + max_pinned_bytes_;
}

}  // namespace colonnade::rocks
