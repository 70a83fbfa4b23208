#include "table/rows/row_decoder.h"

#include <algorithm>

#include "model/number_text.h"
#include "table/packs/pack.h"

namespace colonnade {
namespace {

using Kind = StoredColumn::Kind;

const FamilyLayout& FamilyAt(const Layout& layout, size_t position) {
  return *layout.FindFamily(static_cast<uint8_t>(layout.row_shape().columns()[position].id));
}

}  // namespace

std::optional<RowDecoder> RowDecoder::For(const Layout& layout,
                                          std::span<const StoredColumn> columns) {
  if (!layout.shape() || layout.has_ttl()) return std::nullopt;
  const TableShape& shape = layout.row_shape();
  RowDecoder decoder(layout, columns);
  if (!FamilyAt(layout, shape.key().front()).timestamp_in_value) return std::nullopt;
  for (size_t place = 0; place < columns.size(); ++place) {
    const StoredColumn& column = columns[place];
    const bool is_plain = column.kind == Kind::kValue && column.qualifier.text.empty() &&
                          column.cell == shape.TypeOf(column.position);
    // The cell of an integer is quicker to read than its escaped key.
    const bool is_read_from_key =
        is_plain && shape.columns()[column.position].key_position != 0 &&
        (column.position != shape.key().front() || column.cell.type.kind != TypeKind::kInteger);
    if (column.kind == Kind::kRowKey || is_read_from_key) {
      decoder.keyed_places_.push_back(place);
      continue;
    }
    if (!is_plain) return std::nullopt;
    const FamilyLayout& family = FamilyAt(layout, column.position);
    if (!family.timestamp_in_value || family.is_counter || family.space != decoder.space_ ||
        std::exchange(decoder.places_[family.id], static_cast<int16_t>(place)) != kUnwanted)
      return std::nullopt;
    decoder.last_family_ = std::max(decoder.last_family_, family.id);
  }
  return decoder;
}

RowDecoder::RowDecoder(const Layout& layout, std::span<const StoredColumn> columns)
    : layout_(&layout),
      columns_(columns),
      space_(AsStored(FamilyAt(layout, layout.row_shape().key().front()).space)),
      key_family_(FamilyAt(layout, layout.row_shape().key().front()).id),
      last_family_(key_family_),
      places_(),
      key_values_(layout.row_shape().columns().size()) {
  places_.fill(kUnwanted);
}

void RowDecoder::Reset(RowBatch& batch, size_t rows) const {
  batch.size = 0;
  batch.arena.Clear();
  batch.columns.resize(columns_.size());
  for (std::vector<Datum>& column : batch.columns) {
    column.clear();
    column.reserve(rows);
  }
}

void RowDecoder::ReadRow(Cursor& stored, RowBatch& batch) {
  row_part_ = RowPartOf(stored.key());
  exists_ = false;
  for (std::vector<Datum>& column : batch.columns) column.emplace_back();
  do {
    const std::string_view key = stored.key();
    const auto id = static_cast<uint8_t>(key[row_part_.size()]);
    if (id == 0) {
      for (PackReader cells(stored.value()); !cells.done();) {
        const PackedCell cell = cells.Next();
        exists_ |= cell.family == key_family_;
        if (places_[cell.family] != kUnwanted) Take(cell.family, cell.value, batch);
        if (cell.family >= last_family_) break;
      }
    } else if (!IsUnqualifiedKey(key)) {
      SkipTo(stored, KeyRange::Prefix(FamilyKey(row_part_, id)).end, /*reverse=*/false);
      continue;
    } else if (const FamilyLayout* const family = layout_->FindFamily(id)) {
      exists_ |= id == key_family_;
      if (places_[id] != kUnwanted)
        Take(id, DecodeVersion(*family, key, stored.value()).value, batch);
    }
    stored.Next();
  } while (stored.valid() && stored.key().starts_with(row_part_));

  if (!exists_) {
    for (std::vector<Datum>& column : batch.columns) column.pop_back();
    return;
  }
  if (!keyed_places_.empty()) TakeKey(batch);
  ++batch.size;
}

// The commonest types are made in place. To copy a Datum that a call has just returned stalls the
// processor for as long as parsing it took.
void RowDecoder::Take(uint8_t family, std::string_view text, RowBatch& batch) {
  const int16_t place = places_[family];
  const CellType& type = columns_[place].cell;
  const TypeKind kind = type.type.kind;
  Datum& taken = batch.columns[place].back();
  if (IsString(kind)) {
    taken = Datum::OfBytes(batch.arena.Copy(text));
  } else if (int64_t whole = 0; kind == TypeKind::kInteger && ParsePlainNumber(text, whole)) {
    taken = Datum::OfInteger(whole);
  } else if (double real = 0; kind == TypeKind::kDouble && ParsePlainNumber(text, real)) {
    taken = Datum::OfDouble(real);
  } else if (const std::optional<Datum> value = ValueOfStored(type, text)) {
    taken = *value;
  } else {
    std::string_view row = row_part_;
    ThrowBadCell(type, {ConsumePart(row, scratch_), layout_->FindFamily(family)->name, {}, text},
                 layout_->row_shape());
  }
}

void RowDecoder::TakeKey(RowBatch& batch) {
  std::string_view row = row_part_;
  const std::string_view key = batch.arena.Copy(ConsumePart(row, scratch_));
  layout_->row_shape().DecodeKey(key, key_values_, batch.arena);
  for (const size_t place : keyed_places_) {
    const StoredColumn& column = columns_[place];
    batch.columns[place].back() =
        column.kind == Kind::kRowKey ? Datum::OfBytes(key) : key_values_[column.position];
  }
}

}  // namespace colonnade
