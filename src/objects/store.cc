#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "colonnade/internal/process_owner.h"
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

using Marks = std::vector<avro::Record::Mark>;
using Origin = avro::Record::Origin;

// Returns what the records of a store name as their database. What a transaction has read or put
// may never be committed, so its records belong to it alone.
std::shared_ptr<const void> OwnerOfRecords(const std::shared_ptr<Database>& database) {
  if (dynamic_cast<const Transaction*>(database.get()) != nullptr) return database;
  return database->identity();
}

// Whether a record came from this row of the table that `store` names, through the store's own
// `database`, or outside any transaction.
bool IsFrom(const Origin& origin, const Origin& store, const Database& database,
            const std::string& row) {
  if (origin.table != store.table || origin.row != row) return false;
  if (!origin.database) return true;
  const std::shared_ptr<const void> owner = origin.database->lock();
  return owner && (owner == store.database.value().lock() || owner == database.identity());
}

// Returns marks for every field whose value the record holds in full.
Marks KnownFields(const avro::Record& object) {
  const Origin& origin = object.origin();
  Marks known(object.marks().size());
  for (size_t at = 0; at < known.size(); ++at) {
    const avro::Record::Mark& mark = object.marks()[at];
    known[at].whole = origin.known[at] || (origin.is_projection ? mark.whole : mark.is_dirty());
  }
  return known;
}

std::vector<Cell> CopiesOf(const CellBatch& cells) {
  std::vector<Cell> copies(cells.size());
  std::ranges::transform(cells, copies.begin(), Cell::CopyOf);
  return copies;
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
    if (owner_.is_inherited()) return;  // The changes are the parent's to write.
    try {
      Close();
    } catch (const std::exception& error) {
      LogWarning(fmt::format("the store {} lost its changes: {}", registry.store(), error.what()));
      if (buffer) buffer->Discard();
    }
  }

  std::unique_lock<std::mutex> Lock() {
    owner_.Check();
    std::unique_lock lock(mutex_);
    if (is_closed_) {
      throw Error(Code::kInvalidOperation,
                  fmt::format("the store {} is closed", Quoted(registry.store())));
    }
    return lock;
  }

  void Close() {
    owner_.Check();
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
    if (table && origin.table == opened->Id()) return;
    if (buffer) buffer->Discard();
    buffer.emplace(opened);
    origin = {.database = OwnerOfRecords(registry.database()), .table = opened->Id()};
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
            [registry = registry, layout = layout] { return Reloaded(registry, layout); }, origin};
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
  Origin origin;    // Names the database and the table.
  CellBatch cells;  // Scratch.

 private:
  const StoreOptions options_;
  const ProcessOwner owner_;
  std::mutex mutex_;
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
  if (registers) {
    history = registry.Update({}, define);
  } else {
    define(history);
  }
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
  const Marks known = KnownFields(object);
  if (std::ranges::none_of(known, &avro::Record::Mark::whole) && !object.IsDirty()) return;
  if (!state_->layout->history().key_type) state_->Create(key.type());

  const bool is_partial =
      object.origin().is_projection && !std::ranges::all_of(known, &avro::Record::Mark::whole);
  const bool may_be_stored =
      IsFrom(object.origin(), state_->origin, *state_->registry.database(), row) &&
      state_->buffer->WillExist(key).value_or(true);
  if (is_partial && !may_be_stored) {
    throw Error(Code::kBadValue,
                fmt::format("only some fields of the object were read, so it cannot be put as {}, "
                            "which is another object or has been deleted: read all of them",
                            Quoted(key.text())));
  }
  const auto encode = [&](const Marks& marks) -> const CellBatch& {
    state_->cells.clear();
    EncodeChanges(*state_->layout, row, object, marks, timestamp, state_->cells);
    return state_->cells;
  };
  if (may_be_stored && (is_partial || known != object.marks())) {
    Update update{.changes = CopiesOf(encode(object.marks()))};
    if (!is_partial) update.whole = CopiesOf(encode(known));
    std::erase_if(update.whole, [](const Cell& cell) { return cell.kind != CellKind::kInsert; });
    state_->buffer->Add(key, row, std::move(update));
  } else {
    state_->buffer->Add(key, encode(known));
  }

  object.MarkClean();
  Origin& origin = object.origin();
  for (size_t at = 0; at < known.size(); ++at) origin.known[at] = known[at].whole;
  origin.is_projection = is_partial;
  origin.database = state_->origin.database;
  origin.table = state_->origin.table;
  origin.row = row;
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
  const auto erasure_of = [&](const Key& key, CellBatch& cells) {
    const std::string row = source.layout->RowOf(key);
    if (is_whole) return cells.push_back(DeleteRow(row));
    EncodeErasure(*source.layout, row, erased, cells);
  };

  // No other client can change whether a key is in a range, so such deletes need no second look.
  if (is_whole && query.filter == Filter() && !query.start_time && !query.end_time) {
    Result::Reader reader(source, query, {.stop = std::move(stop)}, /*keys_only=*/true);
    while (const KeyedObject* const found = reader.Next()) {
      state_->cells.clear();
      erasure_of(found->key, state_->cells);
      state_->buffer->Add(found->key, state_->cells);
    }
    return reader.offset();
  }

  constexpr int64_t kKeysAtOnce = 1024;
  const int64_t limit = query.limit > 0 ? query.limit : INT64_MAX;
  Query unlimited = query;
  unlimited.limit = 0;
  Result::Reader candidates(source, unlimited, {.stop = stop}, /*keys_only=*/true);
  std::atomic<int64_t> deleted = 0;
  for (;;) {
    std::vector<Key> keys;
    while (std::ssize(keys) < std::min(kKeysAtOnce, limit - deleted)) {
      const KeyedObject* const found = candidates.Next();
      if (found == nullptr) break;
      keys.push_back(found->key);
    }
    if (keys.empty()) return deleted;
    WriteConcurrently(keys.size(), [&](size_t at) {
      if (stop.stop_requested()) throw Error(Code::kCancelled, "the delete was stopped");
      CellBatch erasure;
      erasure_of(keys[at], erasure);
      const std::string row = source.layout->RowOf(keys[at]);
      if (EraseIfMatching(source, query, candidates.filter(), row, erasure)) ++deleted;
    });
  }
}

void Store::Flush() {
  const auto lock = state_->Lock();
  if (state_->buffer) state_->buffer->Flush();
}

void Store::Close() { state_->Close(); }

}  // namespace colonnade::objects
