#include "colonnade/avro/record.h"

#include <algorithm>

#include "avro/internal.h"
#include "colonnade/avro/codec.h"
#include "model/text.h"

namespace colonnade::avro {
namespace {

// Returns the error with the path from `from` to `place`, if that lies within it.
std::optional<FieldError> Locate(const Value& from, const Value* place, const FieldError& error) {
  if (&from == place) return error;
  if (from.type() == Type::kMap) {
    for (const auto& [key, value] : from.entries()) {
      if (const auto found = Locate(value, place, error)) return found->InEntry(key);
    }
  } else if (!from.node().is_scalar()) {
    for (size_t at = 0; at < from.size(); ++at) {
      const auto found = Locate(from.items()[at], place, error);
      if (found) {
        return from.type() == Type::kArray ? found->InItem(at)
                                           : found->InField(from.node().fields[at].name);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Editor::Editor(Record& record, size_t field)
    : record_(&record),
      field_(field),
      type_(record.value_.node().fields[field].type),
      value_(&record.raw_fields()[field]) {}

FieldError Editor::WithPath(const FieldError& error) const {
  const bool is_absent = value_ == nullptr;
  return Locate(record_->value_, is_absent ? map_ : value_, is_absent ? error.InEntry(key_) : error)
      .value_or(error);
}

const Value& Editor::value() const { return value_ != nullptr ? *value_ : (*map_)[key_]; }

Editor Editor::Child(Value* value, const Node& type) const {
  CheckDepth(depth_);
  Editor child(*record_, field_);
  child.type_ = &type;
  child.value_ = value;
  child.top_key_ = top_key_;
  child.depth_ = depth_ + 1;
  return child;
}

Value& Editor::Existing() {
  if (value_ == nullptr) Set(Value::Initial(*type_));
  return *value_;
}

Editor Editor::operator[](std::string_view name) {
  Value& parent = Existing();
  if (parent.type() != Type::kMap) {
    const size_t at = AtPath([&] { return parent.FieldIndex(name); });
    return Child(&std::get<Value::Items>(parent.data_)[at], *parent.node().fields[at].type);
  }
  AtPath([name] { Value::CheckText(name); });
  auto& entries = std::get<Value::Entries>(parent.data_);
  const auto found = entries.find(name);
  Editor entry = Child(found == entries.end() ? nullptr : &found->second, *parent.node().items);
  entry.map_ = &parent;
  entry.key_ = name;
  if (depth_ == 1) entry.top_key_ = name;
  return entry;
}

Editor Editor::operator[](size_t index) {
  AtPath([&] { value()[index]; });
  return Child(&std::get<Value::Items>(value_->data_)[index], *value_->node().items);
}

Editor Editor::Reset(std::string_view branch) {
  Editor pinned = *this;
  if (!branch.empty()) pinned.type_ = type_->FindBranch(branch);
  if (pinned.type_ == nullptr) {
    throw WithPath({Code::kBadValue, Quoted(branch) + " is not " + Described(*type_)});
  }
  Set(Value::Initial(*pinned.type_));
  pinned.value_ = value_;
  return pinned;
}

void Editor::Set(Value value) {
  if (map_ != nullptr && value_ != nullptr && *value_ == value) return;
  if (value_ == nullptr) value_ = &std::get<Value::Entries>(map_->data_)[key_];
  *value_ = std::move(value);
  Mark();
}

const Node& Editor::ItemType() const {
  const Node& array = value_ == nullptr ? *type_ : value_->node();
  if (array.type != Type::kArray) {
    throw FieldError(Code::kBadValue, "it is " + Described(array) + ", not an array");
  }
  return *array.items;
}

void Editor::Push(Value item) {
  std::get<Value::Items>(Existing().data_).push_back(std::move(item));
  Mark();
}

Editor Editor::Append() {
  Push(AtPath([this] { return Value::Initial(ItemType()); }));
  return (*this)[size() - 1];
}

void Editor::Erase(size_t index) {
  (*this)[index];  // It must exist.
  auto& items = std::get<Value::Items>(value_->data_);
  items.erase(items.begin() + static_cast<ptrdiff_t>(index));
  Mark();
}

bool Editor::Erase(std::string_view key) {
  if (!AtPath([&] { return value().entries().contains(key); })) return false;
  const Editor entry = (*this)[key];
  std::get<Value::Entries>(value_->data_).erase(entry.key_);
  entry.Mark();
  return true;
}

void Editor::Clear() {
  if (value().type() != Type::kMap) AtPath([this] { ItemType(); });
  if (size() != 0) Set(Value::Initial(value_->node()));
}

void Editor::Mark() const {
  Record::Mark& mark = record_->marks_[field_];
  if (!top_key_ || record_->is_new_) mark = {.whole = true};
  if (!mark.whole) mark.entries.insert(*top_key_);
}

Record::Record(Value value, bool is_known)
    : value_(std::move(value)),
      marks_(value_.node().fields.size()),
      origin_{std::vector(marks_.size(), is_known)} {
  if (value_.type() != Type::kRecord) value_.ThrowIsNot("a record");
}

bool Record::IsDirty() const { return std::ranges::any_of(marks_, &Mark::is_dirty); }

void Record::MarkDirty() { std::ranges::fill(marks_, Mark{.whole = true}); }

void Record::MarkClean() {
  for (Mark& mark : marks_) {
    if (mark.is_dirty()) mark = {};
  }
  if (origin_.table.empty()) origin_.known.assign(marks_.size(), false);
  is_new_ = false;
}

void Record::MarkClean(std::string_view field) {
  const size_t at = value_.FieldIndex(field);
  marks_[at] = {};
  if (origin_.table.empty()) origin_.known[at] = false;
}

std::string Record::Serialize() const {
  std::string bytes;
  EncodeBinary(value_.node(), value_, bytes);
  AppendLong(bytes, is_new_ ? 1 : 0);
  for (const Mark& mark : marks_) {
    AppendLong(bytes, mark.whole ? -1 : std::ssize(mark.entries));
    for (const std::string& key : mark.entries) AppendSized(bytes, key);
  }
  for (const bool is_known : origin_.known) AppendLong(bytes, is_known ? 1 : 0);
  AppendLong(bytes, origin_.is_projection ? 1 : 0);
  AppendSized(bytes, origin_.table);
  AppendSized(bytes, origin_.row);
  return bytes;
}

Record Record::Deserialize(const Schema& schema, std::string_view bytes) {
  Record record(DecodeBinary(schema.root(), bytes), false);
  record.is_new_ = ConsumeLong(bytes) != 0;
  for (Mark& mark : record.marks_) {
    int64_t keys = ConsumeLong(bytes);
    for (mark.whole = keys < 0; keys > 0; --keys) mark.entries.emplace(ConsumeSized(bytes));
  }
  if (bytes.empty()) return record;  // The first release wrote no origin.
  Origin& origin = record.origin_;
  std::generate(origin.known.begin(), origin.known.end(), [&] { return ConsumeLong(bytes) != 0; });
  origin.is_projection = ConsumeLong(bytes) != 0;
  origin.table = ConsumeSized(bytes);
  origin.row = ConsumeSized(bytes);
  if (!bytes.empty()) {
    throw Error(Code::kBadFormat, "the record was serialized with another schema");
  }
  return record;
}

}  // namespace colonnade::avro
