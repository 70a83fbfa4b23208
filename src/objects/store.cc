#include <fmt/core.h>

#include <mutex>

#include "colonnade/objects.h"
#include "exec/log.h"
#include "model/path.h"
#include "model/text.h"
#include "objects/change_buffer.h"
#include "objects/object_encoder.h"
#include "objects/registry.h"
#include "objects/result.h"

namespace colonnade::objects {
namespace {

// Returns the layout of a schema with what has been registered since.
LayoutPtr Reloaded(const Registry& registry, const LayoutPtr& layout) {
  std::optional<History> history = registry.Load();
  const size_t version = layout->version();
  const bool is_same_store = history && version < history->versions.size() &&
                             history->versions[version].schema == layout->schema();
  return is_same_store ? std::make_shared<const Layout>(*std::move(history), version) : layout;
}

bool RowExists(Table& table, const std::string& row) {
  return table
             .Scan(
                 {.row_intervals = {RowInterval::Single(row)}, .cell_limit = 1, .keys_only = true})
             .Next() != nullptr;
}

}  // namespace

// Its members require the lock, unless they take it.
class Store::State {
 public:
  State(Registry registry, StoreOptions options, History history, size_t version)
      : registry(std::move(registry)),
        layout(std::make_shared<const Layout>(std::move(history), version)),
        options_(options) {}

  ~State() {
    try {
      Close();
    } catch (const std::exception& error) {
      LogWarning(fmt::format("the store {} lost its changes: {}", registry.store(), error.what()));
      if (buffer) buffer->Discard();
    }
  }

  std::unique_lock<std::mutex> Lock() {
    std::unique_lock lock(mutex_);
    if (is_closed_) {
      throw Error(Code::kInvalidOperation,
                  fmt::format("the store {} is closed", Quoted(registry.store())));
    }
    return lock;
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    if (buffer) buffer->Flush();
    Detach();
    is_closed_ = true;
  }

  // Registers this version, with the key type if one is given, and opens the table.
  void Create(std::optional<KeyType> key_type = {}) {
    const Definition own{layout->schema(), layout->history().versions[layout->version()].mapping,
                         key_type ? key_type : layout->history().key_type};
    size_t version = 0;
    History history = registry.Update(layout->history(), [&](History& stored) {
      version = stored.Define(registry.store(), own);
    });
    layout = std::make_shared<const Layout>(std::move(history), version);
    Attach();
  }

  void Attach() {
    std::shared_ptr<Table> opened = registry.OpenTable(layout->history());
    if (table && table_id_ == opened->Id()) return;
    if (buffer) buffer->Discard();
    buffer.emplace(*opened);
    table_id_ = opened->Id();
    table = std::move(opened);
  }

  void Detach() {
    buffer.reset();
    table.reset();
  }

  void RequireTable(bool may_create) {
    if (!table && ((may_create && options_.auto_create) || registry.Load())) Create();
    if (table) return;
    throw Error(Code::kTableNotFound, fmt::format("the store {} has no table: call CreateSchema()",
                                                  Quoted(registry.store())));
  }

  Source source() {
    RequireTable(/*may_create=*/false);
    // Another client's first put may have settled the key type.
    if (!layout->history().key_type) layout = Reloaded(registry, layout);
    return {table, layout,
            [registry = registry, layout = layout] { return Reloaded(registry, layout); }};
  }

  Source LockedSource() {
    const auto lock = Lock();
    return source();
  }

  const Registry registry;
  LayoutPtr layout;
  // These two are absent while the store has no table.
  std::shared_ptr<Table> table;
  std::optional<ChangeBuffer> buffer;
  CellBatch cells;  // Scratch.

 private:
  const StoreOptions options_;
  std::mutex mutex_;
  std::string table_id_;
  bool is_closed_ = false;
};

Store::Store(std::unique_ptr<State> state) : state_(std::move(state)) {}
Store::Store(Store&& other) noexcept = default;
Store& Store::operator=(Store&& other) noexcept = default;
Store::~Store() = default;

Store Store::Define(std::shared_ptr<Database> database, std::string_view name,
                    const Definition& definition, StoreOptions options) {
  Registry registry(std::move(database), CanonicalPath(name));
  History history;
  size_t version = 0;
  const auto define = [&](History& any) { version = any.Define(registry.store(), definition); };
  const bool registers = options.auto_create || registry.Load();
  registers ? void(history = registry.Update({}, define)) : define(history);
  auto state = std::make_unique<State>(std::move(registry), options, std::move(history), version);
  if (registers) state->Attach();
  return Store(std::move(state));
}

std::optional<Store> Store::Open(std::shared_ptr<Database> database, std::string_view name,
                                 StoreOptions options) {
  Registry registry(std::move(database), CanonicalPath(name));
  std::optional<History> history = registry.Load();
  if (!history) return std::nullopt;
  const size_t newest = history->versions.size() - 1;
  auto state = std::make_unique<State>(std::move(registry), options, *std::move(history), newest);
  state->Create();
  return Store(std::move(state));
}

void Store::CreateSchema() {
  const auto lock = state_->Lock();
  state_->Create();
}

void Store::DeleteSchema() {
  const auto lock = state_->Lock();
  if (state_->buffer) state_->buffer->Discard();
  state_->Detach();
  state_->registry.Erase();
}

bool Store::SchemaExists() const {
  const auto lock = state_->Lock();
  return state_->registry.Load().has_value();
}

void Store::TruncateSchema() {
  CreateSchema();
  DeleteByQuery({});
  Flush();
}

std::string Store::SchemaName() const {
  const auto lock = state_->Lock();
  return state_->layout->history().table;
}

avro::Schema Store::schema() const {
  const auto lock = state_->Lock();
  return state_->layout->schema();
}

int Store::version() const {
  const auto lock = state_->Lock();
  return static_cast<int>(state_->layout->version() + 1);
}

std::optional<KeyType> Store::key_type() const {
  const auto lock = state_->Lock();
  return state_->layout->history().key_type;
}

void Store::Put(const Key& key, avro::Record& object, Timestamp timestamp) {
  const auto lock = state_->Lock();
  if (&object.value().node() != &state_->layout->schema().root()) {
    throw Error(
        Code::kBadValue,
        "the object is of another schema than the store's: convert it with avro::Resolve()");
  }
  const std::string row = state_->layout->RowOf(key);
  if (row.size() > kMaxKeyBytes) {
    throw Error(Code::kBadKey, fmt::format("a key has at most {} bytes", kMaxKeyBytes));
  }
  state_->RequireTable(/*may_create=*/true);
  if (!object.IsDirty()) return;
  if (!state_->layout->history().key_type) state_->Create(key.type());
  state_->cells.clear();
  EncodeChanges(*state_->layout, row, object, timestamp, state_->cells);
  state_->buffer->Add(key, state_->cells);
  object.MarkClean();
}

std::optional<avro::Record> Store::Get(const Key& key,
                                       const std::vector<std::string>& fields) const {
  Result::Reader reader(state_->LockedSource(), {.start = key, .end = key, .fields = fields}, {});
  KeyedObject* const found = reader.Next();
  return found == nullptr ? std::nullopt : std::optional(std::move(found->object));
}

bool Store::Exists(const Key& key) const {
  const Source source = state_->LockedSource();
  return key != Key("") && RowExists(*source.table, source.layout->RowOf(key));
}

Result Store::Execute(const Query& query, std::stop_token stop) const {
  const Source source = state_->LockedSource();
  return Result(std::make_unique<Result::Reader>(
      source, query, ReadOptions{source.table->TakeSnapshot(), std::move(stop)}));
}

std::vector<std::string> Store::Explain(const Query& query) const {
  return Result::Reader(state_->LockedSource(), query, {}).Explain();
}

std::vector<Query> Store::Partitions(const Query& query) const {
  const Source source = state_->LockedSource();
  std::vector<Query> partitions;
  for (const Split& split : source.table->Splits()) {
    Query part = query;
    part.after_row = std::max(query.after_row, split.start_row);
    if (!split.end_row.empty() && (part.last_row.empty() || split.end_row < part.last_row)) {
      part.last_row = split.end_row;
    }
    part.hosts = {split.host};
    if (Result::Reader(source, part, {}).has_range() ||
        (partitions.empty() && split.end_row.empty())) {
      partitions.push_back(std::move(part));
    }
  }
  return partitions;
}

bool Store::Delete(const Key& key) {
  const auto lock = state_->Lock();
  const Source source = state_->source();
  const std::string row = source.layout->RowOf(key);
  const std::optional<bool> buffered = state_->buffer->WillExist(key);
  if (!(buffered ? *buffered : RowExists(*source.table, row))) return false;
  const CellView erasure = DeleteRow(row);
  state_->buffer->Add(key, {&erasure, 1});
  return true;
}

int64_t Store::DeleteByQuery(const Query& query, std::stop_token stop) {
  const auto lock = state_->Lock();
  const Source source = state_->source();
  state_->buffer->Flush();
  std::set<size_t> fields;
  for (const std::string& name : query.fields) fields.insert(source.layout->FieldIndex(name));
  const bool is_whole = fields.empty() || fields.size() == source.layout->fields().size();
  const std::vector<size_t> erased(fields.begin(), fields.end());
  Result::Reader reader(source, query, {.stop = std::move(stop)}, /*keys_only=*/true);
  while (const KeyedObject* const found = reader.Next()) {
    const std::string row = source.layout->RowOf(found->key);
    CellBatch& cells = state_->cells;
    cells.clear();
    is_whole ? cells.push_back(DeleteRow(row)) : EncodeErasure(*source.layout, row, erased, cells);
    state_->buffer->Add(found->key, cells);
  }
  return reader.offset();
}

void Store::Flush() {
  const auto lock = state_->Lock();
  if (state_->buffer) state_->buffer->Flush();
}

void Store::Close() { state_->Close(); }

}  // namespace colonnade::objects
