#include <functional>

#include "avro/internal.h"
#include "colonnade/object_query.h"
#include "model/query_rules.h"

namespace colonnade::objects {
namespace {

constexpr int64_t kEncoding = 1;

// One list of the members serves both directions. `io` takes numbers and strings.
template <class Io, class AnyFilter>
void TransferFilter(Io& io, AnyFilter& filter, size_t depth) {
  CheckConditionDepth(depth);
  io.Choice(filter.kind, Filter::Kind::kTest);
  io.List(filter.members, [&](auto& member) { TransferFilter(io, member, depth + 1); });
  io(filter.field);
  io.Optional(filter.entry);
  io.Choice(filter.op, Filter::Op::kGreaterOrEqual);
  io(filter.operand.text);
  io.Choice(filter.operand.is_number, true);
  io.Choice(filter.if_missing, Filter::IfMissing::kDrop);
}

template <class Io, class AnyQuery>
void Transfer(Io& io, AnyQuery& query) {
  io.Optional(query.start);
  io.Optional(query.end);
  io.List(query.fields, std::ref(io));
  TransferFilter(io, query.filter, 0);
  io(query.limit);
  io.Optional(query.start_time);
  io.Optional(query.end_time);
  io(query.after_row);
  io(query.last_row);
  io.List(query.hosts, std::ref(io));
}

struct Output {
  void operator()(int64_t number) { avro::AppendLong(bytes, number); }
  void operator()(const std::string& text) { avro::AppendSized(bytes, text); }
  void operator()(const Key& key) {
    Choice(key.type(), KeyType::kInteger);
    key.type() == KeyType::kString ? (*this)(key.text()) : (*this)(key.integer());
  }
  void Choice(auto choice, auto /*last*/) { (*this)(static_cast<int64_t>(choice)); }
  void Optional(const auto& optional) {
    Choice(optional.has_value(), true);
    if (optional) (*this)(*optional);
  }
  void List(const auto& items, auto each) {
    (*this)(std::ssize(items));
    for (const auto& item : items) each(item);
  }

  std::string bytes = {};
};

struct Input {
  void operator()(int64_t& number) { number = avro::ConsumeLong(bytes); }
  void operator()(std::string& text) { text = avro::ConsumeSized(bytes); }
  template <class Enum>
  void Choice(Enum& choice, Enum last) {
    const int64_t number = avro::ConsumeLong(bytes);
    if (number < 0 || number > static_cast<int64_t>(last)) {
      throw Error(Code::kBadFormat, "the serialized query is damaged");
    }
    choice = static_cast<Enum>(number);
  }
  void Optional(auto& optional) {
    if (avro::ConsumeLong(bytes) != 0) (*this)(optional.emplace());
  }
  void Optional(std::optional<Key>& key) {
    if (avro::ConsumeLong(bytes) == 0) return;
    key = avro::ConsumeLong(bytes) == 0 ? Key(avro::ConsumeSized(bytes))
                                        : Key(avro::ConsumeLong(bytes));
  }
  void List(auto& items, auto each) {
    for (int64_t left = avro::ConsumeLong(bytes); left > 0; --left) each(items.emplace_back());
  }

  std::string_view bytes;
};

}  // namespace

std::string Query::Serialize() const {
  Output output;
  output(kEncoding);
  Transfer(output, *this);
  return std::move(output.bytes);
}

Query Query::Deserialize(std::string_view bytes) {
  if (avro::ConsumeLong(bytes) != kEncoding) {
    throw Error(Code::kBadFormat, "this is no serialized query");
  }
  Input input{bytes};
  Query query;
  Transfer(input, query);
  return query;
}

}  // namespace colonnade::objects
